flags: [--allow, all]
exit: 1
