terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "size" {
  type    = number
  default = 2
}

variable "zones" {
  type    = list(string)
  default = ["east", "west"]
}

resource "openstack_networking_port_v2" "nic" {
  count      = var.size
  name       = "nic-${count.index}"
  network_id = "11111111-2222-3333-4444-555555555555"
}

resource "openstack_compute_instance_v2" "node" {
  count             = var.size
  name              = "node-${count.index + 1}"
  image_name        = "debian-12"
  flavor_name       = "m1.small"
  availability_zone = var.zones[count.index]

  network {
    port = openstack_networking_port_v2.nic[count.index].id
  }
}

module "disk" {
  source = "./disk"
  count  = var.size
  name   = "data-${count.index}"
  server = openstack_compute_instance_v2.node[count.index].id
}

output "addresses" {
  value = join(",", openstack_compute_instance_v2.node[*].access_ip_v4)
}

output "first" {
  value = openstack_compute_instance_v2.node[0].id
}

output "ports" {
  value = { for index, port in openstack_networking_port_v2.nic : index => port.id }
}

output "volumes" {
  value = module.disk[*].volume
}
