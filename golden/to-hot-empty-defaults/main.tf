terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "networks" {
  type    = map(string)
  default = {}
}

resource "openstack_networking_network_v2" "tier" {
  for_each = var.networks
  name     = each.key
}

resource "openstack_networking_subnet_v2" "tier" {
  for_each   = var.networks
  network_id = openstack_networking_network_v2.tier[each.key].id
  cidr       = each.value
}

output "subnets" {
  value = { for name, subnet in openstack_networking_subnet_v2.tier : name => subnet.id }
}
