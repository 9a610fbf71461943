resource_registry:
  Site::Network: lib/network.yaml
  Site::Monitoring: OS::Heat::None

parameter_defaults:
  name_server: 192.0.2.53
