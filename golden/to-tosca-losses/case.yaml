to: tosca
exit: 1
flags: [--partial]
