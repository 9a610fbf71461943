flags: [--target, rfs]
exit: 1
