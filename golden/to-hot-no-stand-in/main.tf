terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "tiers" {
  type = set(string)
}

resource "openstack_networking_network_v2" "tier" {
  for_each = var.tiers
  name     = each.key
}

resource "openstack_networking_router_v2" "edge" {
  name = "edge"
}

data "openstack_networking_port_v2" "gateway" {
  device_id = openstack_networking_router_v2.edge.id
}

resource "openstack_networking_port_v2" "beside" {
  name       = "beside"
  network_id = data.openstack_networking_port_v2.gateway.network_id
}
