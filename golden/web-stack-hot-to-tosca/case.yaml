to: tosca
flags: [--allow, drop-arguments]
