flags: [--allow, fixed-size-groups]
