to: hot
flags: [--allow, lookup-as-input]
