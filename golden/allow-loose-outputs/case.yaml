flags: [--allow, loose-outputs]
