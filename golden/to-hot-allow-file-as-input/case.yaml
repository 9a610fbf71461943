to: hot
flags: [--allow, file-as-input]
