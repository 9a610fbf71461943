heat_template_version: 2018-08-31

description: A group of workers behind a router.

parameters:
  size:
    type: number
    description: How many workers to run.
    default: 2
    constraints:
      - range: {min: 1, max: 10}
  public_network:
    type: string
    description: The network that leads outside.

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.1.0.0/24

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info:
        network: {get_param: public_network}

  uplink:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  workers:
    type: OS::Heat::ResourceGroup
    # A worker installs packages as it boots.
    depends_on: uplink
    properties:
      count: {get_param: size}
      resource_def:
        type: Example::Worker
        properties:
          name: worker-%index%
          network: {get_resource: net}

outputs:
  addresses:
    description: The workers' addresses.
    value: {get_attr: [workers, address]}
