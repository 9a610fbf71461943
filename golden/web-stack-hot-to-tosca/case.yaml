to: tosca
flags: [--allow, "drop-arguments,default-rules"]
