flags: [--allow, loose-random]
