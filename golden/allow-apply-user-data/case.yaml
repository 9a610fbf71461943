flags: [--allow, apply-user-data]
