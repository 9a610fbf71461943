images:
  debian-12: 3f2a9c1e-8d1b-4a57-9a53-2b6f1f0e7a11
flavors:
  m1.small: s6.small.1
