# One web server behind a router.

terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "image" {
  type        = string
  description = "The name of the image"
  default     = "debian-12"
}

variable "public" {
  type    = bool
  default = true
}

variable "mtu" {
  type    = number
  default = null
}

data "openstack_networking_network_v2" "outside" {
  name = "public"
}

resource "openstack_networking_network_v2" "web" {
  name = "web"
  mtu  = var.mtu
}

resource "openstack_networking_subnet_v2" "web" {
  name       = "web"
  network_id = openstack_networking_network_v2.web.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_subnet_route_v2" "office" {
  subnet_id        = openstack_networking_subnet_v2.web.id
  destination_cidr = "192.0.2.0/24"
  next_hop         = "10.0.0.254"
}

resource "openstack_networking_router_v2" "edge" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.outside.id
}

resource "openstack_networking_router_interface_v2" "edge" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.web.id
}

resource "openstack_networking_port_v2" "front" {
  name               = "front"
  network_id         = openstack_networking_network_v2.web.id
  no_security_groups = true
  depends_on         = [openstack_networking_subnet_v2.web]
}

# Serves the site.
resource "openstack_compute_instance_v2" "server" {
  name        = "web"
  image_name  = var.image
  flavor_name = "m1.small"
  user_data   = "#cloud-config\n${yamlencode({ packages = ["nginx"] })}"

  network {
    port = openstack_networking_port_v2.front.id
  }
}

resource "openstack_networking_floatingip_v2" "address" {
  count      = var.public ? 1 : 0
  pool       = "public"
  port_id    = openstack_networking_port_v2.front.id
  depends_on = [openstack_networking_router_interface_v2.edge]
}

output "inside" {
  value = openstack_networking_port_v2.front.all_fixed_ips[0]
}

output "outside" {
  value = one(openstack_networking_floatingip_v2.address[*].address)
}
