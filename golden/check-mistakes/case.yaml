command: check
exit: 1
heat: invalid
