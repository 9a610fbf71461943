variable "groups" {
  type    = list(string)
  default = ["default"]
}

variable "spare_port" {
  type    = string
  default = ""
}

resource "openstack_compute_instance_v2" "web" {
  count = 2

  name            = "web-${count.index}"
  image_name      = "debian-12"
  flavor_name     = "m1.small"
  security_groups = var.groups

  network {
    name = "inside"
  }
}

data "openstack_networking_port_v2" "web" {
  count     = 2
  device_id = openstack_compute_instance_v2.web[count.index].id
}

resource "openstack_networking_floatingip_v2" "web" {
  count   = 2
  pool    = "public"
  port_id = data.openstack_networking_port_v2.web[count.index].id
}

resource "openstack_networking_floatingip_v2" "spare" {
  pool    = "public"
  port_id = var.spare_port == "" ? null : var.spare_port
}

resource "openstack_networking_port_v2" "closed" {
  name               = "closed"
  network_id         = openstack_compute_instance_v2.web[0].network[0].uuid
  no_security_groups = true
}
