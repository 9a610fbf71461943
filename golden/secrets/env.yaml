parameters:
  user: admin
  password: not-a-real-password
