to: hot
exit: 1
