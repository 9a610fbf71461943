heat_template_version: 2018-08-31
description: Once the first network is renamed, an update that reads its name afresh renames the second.

resources:
  original:
    type: OS::Neutron::Net
    properties: {name: original}
  copy:
    type: OS::Neutron::Net
    properties:
      name: {list_join: ["-", [{get_attr: [original, name]}, copy]]}
