to: hot
flags: [--allow, fixed-inputs]
