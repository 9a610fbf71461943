provider "openstack" {
  alias  = "east"
  region = "east-2"
}
