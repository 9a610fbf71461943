resource_registry:
  Example::Worker: worker.yaml

parameters:
  size: 3
  public_network: public
