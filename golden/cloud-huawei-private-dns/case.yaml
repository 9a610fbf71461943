to: hot
flags: [--allow, drop-arguments]
