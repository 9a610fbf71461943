heat_template_version: 2018-08-31

parameters:
  upstream: {type: string}

resources:
  disk:
    type: OS::Cinder::Volume
    properties:
      size: 1
      metadata: {upstream: {get_param: upstream}}

outputs:
  disk: {value: {get_resource: disk}}
