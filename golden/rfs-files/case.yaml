flags: [--target, rfs, -P, password=Tr0ub4dor-3]
