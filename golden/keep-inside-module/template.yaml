heat_template_version: 2018-08-31

resources:
  mailboxes:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: mailbox.yaml
        properties: {name: box-%index%}

outputs:
  queues: {value: {get_attr: [mailboxes, queue]}}
