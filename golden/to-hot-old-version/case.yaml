to: hot
flags: [--hot-version, "2015-10-15"]
exit: 1
