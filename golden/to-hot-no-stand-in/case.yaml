to: hot
flags: [--allow, all]
exit: 1
