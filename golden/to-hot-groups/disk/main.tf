terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "name" {
  type = string
}

variable "server" {
  type = string
}

resource "openstack_blockstorage_volume_v3" "data" {
  name = var.name
  size = 10
}

resource "openstack_compute_volume_attach_v2" "attachment" {
  instance_id = var.server
  volume_id   = openstack_blockstorage_volume_v3.data.id
}

output "volume" {
  value = openstack_blockstorage_volume_v3.data.id
}
