heat_template_version: 2021-04-16

description: A public container and a private one.

resources:
  site:
    type: OS::Swift::Container
    properties:
      name: site
      X-Container-Read: .r:*,.rlistings
      X-Container-Write: publishing:*
      X-Container-Meta: {Web-Index: index.html, Web-Listings: true}
      PurgeOnDelete: true

  logs:
    type: OS::Swift::Container

outputs:
  logs: {value: {get_resource: logs}}
