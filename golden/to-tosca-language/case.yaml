to: tosca
flags: [--allow, "fixed-inputs,lookup-as-input", -P, database_password=Tr0ub4dor-3]
