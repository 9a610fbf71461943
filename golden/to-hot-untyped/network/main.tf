terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "tags" {}

resource "openstack_networking_network_v2" "tier" {
  count = 2
  name  = "tier-${count.index}"
  tags  = var.tags
}

output "ids" {
  value = openstack_networking_network_v2.tier[*].id
}
