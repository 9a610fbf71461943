heat_template_version: 2021-04-16

description: Zones, and record sets with whole and relative names.

parameters:
  host:
    type: string
    default: shop
  other_zone:
    type: string
    description: The name or id of a zone that exists.

resources:
  main:
    type: OS::Designate::Zone
    properties:
      name: example.org.
      description: The public zone.
      email: hostmaster@example.org
      ttl: 3600
      attributes: {tier: gold}

  mirror:
    type: OS::Designate::Zone
    properties:
      name: example.net.
      type: SECONDARY
      primaries: [192.0.2.53]

  www:
    type: OS::Designate::RecordSet
    properties:
      zone: {get_resource: main}
      name: www
      description: The web servers.
      type: A
      ttl: 300
      records: [192.0.2.10, 192.0.2.11]

  alias:
    type: OS::Designate::RecordSet
    properties:
      zone: {get_resource: main}
      name: {get_param: host}
      type: CNAME
      records: [www.example.org.]

  unnamed:
    type: OS::Designate::RecordSet
    properties:
      zone: example.com.
      type: TXT
      records: ['"built"']

  mail:
    type: OS::Designate::RecordSet
    properties:
      zone: {get_param: other_zone}
      name: example.com.
      type: MX
      records: [10 mail.example.org.]

outputs:
  zone: {value: {get_resource: main}}
  record_set: {value: {get_resource: www}}
