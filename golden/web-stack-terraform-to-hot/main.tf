# Two web servers behind a load balancer that has a public address.

terraform {
  required_providers {
    huaweicloud = {
      source  = "huaweicloud/huaweicloud"
      version = "~> 1.70"
    }
  }
}

variable "image_id" {
  description = "The servers' image"
  type        = string
}

variable "flavor" {
  type    = string
  default = "s6.small.1"
}

variable "zone" {
  type    = string
  default = "cn-north-4a"
}

variable "key_name" {
  description = "The key pair that logs in"
  type        = string
}

locals {
  open_ports = {
    http = { port = 80, from = "0.0.0.0/0" }
    # Only from inside.
    ssh = { port = 22, from = "10.0.0.0/16" }
  }
}

resource "huaweicloud_vpc" "web" {
  name = "web"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_subnet" "web" {
  name       = "web"
  vpc_id     = huaweicloud_vpc.web.id
  cidr       = cidrsubnet("10.0.0.0/16", 8, 1)
  gateway_ip = "10.0.1.1"
  dns_list   = ["9.9.9.9"]
}

resource "huaweicloud_networking_secgroup" "firewall" {
  name = "web"
}

resource "huaweicloud_networking_secgroup_rule" "allow" {
  for_each = local.open_ports

  security_group_id = huaweicloud_networking_secgroup.firewall.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value.port
  port_range_max    = each.value.port
  remote_ip_prefix  = each.value.from
}

resource "huaweicloud_compute_instance" "server" {
  count = 2

  name               = "web-${count.index + 1}"
  image_id           = var.image_id
  flavor_id          = var.flavor
  availability_zone  = var.zone
  key_pair           = var.key_name
  security_group_ids = [huaweicloud_networking_secgroup.firewall.id]
  system_disk_type   = "SSD"
  system_disk_size   = 40
  user_data          = <<-EOT
    #!/bin/sh
    apt-get install -y nginx
  EOT

  network {
    uuid = huaweicloud_vpc_subnet.web.id
  }
}

resource "huaweicloud_evs_volume" "data" {
  name              = "data"
  size              = 10
  volume_type       = "SSD"
  availability_zone = var.zone
}

resource "huaweicloud_compute_volume_attach" "data" {
  instance_id = huaweicloud_compute_instance.server[0].id
  volume_id   = huaweicloud_evs_volume.data.id
  device      = "/dev/vdb"
}

resource "huaweicloud_lb_loadbalancer" "web" {
  name          = "web"
  vip_subnet_id = huaweicloud_vpc_subnet.web.ipv4_subnet_id
}

resource "huaweicloud_lb_listener" "http" {
  name            = "http"
  loadbalancer_id = huaweicloud_lb_loadbalancer.web.id
  protocol        = "HTTP"
  protocol_port   = 80
}

resource "huaweicloud_lb_pool" "web" {
  name        = "web"
  listener_id = huaweicloud_lb_listener.http.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}

resource "huaweicloud_lb_member" "members" {
  count = length(huaweicloud_compute_instance.server)

  pool_id       = huaweicloud_lb_pool.web.id
  subnet_id     = huaweicloud_vpc_subnet.web.ipv4_subnet_id
  address       = huaweicloud_compute_instance.server[count.index].access_ip_v4
  protocol_port = 80
}

resource "huaweicloud_vpc_eip" "public" {
  publicip {
    type = "5_bgp"
  }

  bandwidth {
    name       = "web"
    share_type = "PER"
    size       = 5
  }
}

resource "huaweicloud_vpc_eip_associate" "public" {
  public_ip = huaweicloud_vpc_eip.public.address
  port_id   = huaweicloud_lb_loadbalancer.web.vip_port_id
}

output "url" {
  description = "Where the site is"
  value       = "http://${huaweicloud_vpc_eip.public.address}/"
}
