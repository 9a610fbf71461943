flags: [--keep-in-heat]
