to: hot
flags: [--partial]
exit: 1
