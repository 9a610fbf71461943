terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "release" {
  type    = string
  default = "24.04"
}

data "openstack_images_image_v2" "ubuntu" {
  most_recent = true
  properties = {
    os_distro  = "ubuntu"
    os_version = var.release
  }
}

data "openstack_compute_flavor_v2" "small" {
  vcpus = 2
  ram   = 4096
}

data "openstack_networking_network_v2" "private" {
  name = "private"
}

resource "openstack_compute_instance_v2" "web" {
  name      = "web"
  image_id  = data.openstack_images_image_v2.ubuntu.id
  flavor_id = data.openstack_compute_flavor_v2.small.id

  network {
    uuid = data.openstack_networking_network_v2.private.id
  }
}
