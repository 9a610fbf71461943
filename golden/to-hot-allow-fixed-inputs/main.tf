terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "networks" {
  type = map(string)
  default = {
    front = "10.0.1.0/24"
    back  = "10.0.2.0/24"
  }
}

variable "greeting" {
  type    = string
  default = "hello"
}

resource "openstack_networking_network_v2" "tier" {
  for_each    = var.networks
  name        = each.key
  description = base64encode(var.greeting)
}

resource "openstack_networking_subnet_v2" "tier" {
  for_each   = var.networks
  network_id = openstack_networking_network_v2.tier[each.key].id
  cidr       = each.value
}

output "subnets" {
  value = { for name, subnet in openstack_networking_subnet_v2.tier : name => subnet.id }
}
