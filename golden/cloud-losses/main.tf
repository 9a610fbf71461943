# No stand-in accepts any of these.

resource "openstack_networking_network_v2" "bare" {
  lifecycle {
    prevent_destroy = true
  }
}

resource "openstack_networking_port_v2" "front" {
  network_id         = var.network
  security_group_ids = [var.web]
}

resource "openstack_networking_port_v2" "back" {
  network_id = var.network
}

resource "openstack_compute_instance_v2" "gateway" {
  name        = "gateway"
  image_name  = "debian-12"
  flavor_name = "m1.small"
  user_data   = "listen ${openstack_networking_port_v2.back.all_fixed_ips[0]}"

  network {
    port = openstack_networking_port_v2.front.id
  }

  network {
    port = openstack_networking_port_v2.back.id
  }
}

resource "openstack_lb_listener_v2" "office" {
  loadbalancer_id = var.balancer
  protocol        = "HTTPS"
  protocol_port   = 443
  allowed_cidrs   = ["192.0.2.0/24"]
}

resource "tencentcloud_security_group_rule" "banned" {
  security_group_id = var.web
  type              = "ingress"
  policy            = "DROP"
  cidr_ip           = "198.51.100.0/24"
}

resource "openstack_dns_zone_v2" "zone" {
  name = "example.org."
}

resource "aws_s3_bucket" "logs" {
}

locals {
  whole = openstack_compute_instance_v2.gateway
}

variable "network" {}
variable "web" {}
variable "balancer" {}
