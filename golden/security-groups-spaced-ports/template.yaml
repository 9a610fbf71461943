heat_template_version: 2018-08-31

parameters:
  ports:
    type: comma_delimited_list
    default: 80, 443

resources:
  web:
    type: OS::Neutron::SecurityGroup
    properties:
      name: web
      rules:
        repeat:
          for_each: {<%port%>: {get_param: ports}}
          template: {protocol: tcp, port_range_min: <%port%>, port_range_max: <%port%>}
