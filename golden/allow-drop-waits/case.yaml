flags: [--allow, "drop-waits,loose-outputs"]
