to: hot
flags: [--allow, fixed-inputs]
exit: 1
