flags: [--allow, drop-properties]
