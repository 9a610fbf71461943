to: hot
flags: [--allow, random-as-string]
