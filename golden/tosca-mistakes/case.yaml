command: check
exit: 1
