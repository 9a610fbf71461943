to: hot
flags: [--allow, "drop-arguments,shared-gateway"]
