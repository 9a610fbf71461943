terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "wanted" {
  type = bool
}

resource "openstack_networking_network_v2" "spare" {
  count = var.wanted ? 1 : 0
  name  = "spare"
}
