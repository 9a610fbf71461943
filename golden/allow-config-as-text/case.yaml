flags: [--allow, config-as-text]
