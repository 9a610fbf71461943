to: tosca
