parameters:
  token: s3cret-token
parameter_defaults:
  flavor: m1.tiny
