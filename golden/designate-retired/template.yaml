heat_template_version: 2015-10-15

resources:
  domain:
    type: OS::Designate::Domain
    properties: {name: example.org., email: admin@example.org, ttl: 3600}

  www:
    type: OS::Designate::Record
    properties: {domain: {get_resource: domain}, name: www.example.org., type: A, data: 192.0.2.10}

  mail:
    type: OS::Designate::Record
    properties: {domain: {get_resource: domain}, name: example.org., type: MX, priority: 10, data: mail.example.org.}
