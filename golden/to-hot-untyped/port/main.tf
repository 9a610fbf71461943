terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "name" {}
variable "networks" {}

resource "openstack_networking_port_v2" "third" {
  name       = var.name
  network_id = element(var.networks, 2)
}
