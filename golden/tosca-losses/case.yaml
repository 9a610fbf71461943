flags: [--partial]
exit: 1
