terraform {
  required_providers {
    huaweicloud = { source = "huaweicloud/huaweicloud" }
  }
}

provider "huaweicloud" {
  region = "cn-north-4"
}

variable "roles" {
  type    = map(object({ flavor = string }))
  default = { api = { flavor = "s6.small.1" }, jobs = { flavor = "s6.large.2" } }
}

data "huaweicloud_availability_zones" "all" {}

data "huaweicloud_images_image" "debian" {
  name        = "Debian 12.0.0 64bit"
  most_recent = true
}

resource "huaweicloud_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_subnet" "inside" {
  name        = "inside"
  vpc_id      = huaweicloud_vpc.main.id
  cidr        = "10.0.1.0/24"
  gateway_ip  = "10.0.1.1"
  primary_dns = "9.9.9.9"
}

resource "huaweicloud_networking_secgroup" "app" {
  name = "app"
}

# The web, with and without TLS.
resource "huaweicloud_networking_secgroup_rule" "web" {
  security_group_id = huaweicloud_networking_secgroup.app.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "80,443"
  remote_ip_prefix  = "0.0.0.0/0"
  priority          = 5
}

resource "huaweicloud_compute_instance" "app" {
  for_each = var.roles

  name               = each.key
  image_id           = data.huaweicloud_images_image.debian.id
  flavor_id          = each.value.flavor
  availability_zone  = data.huaweicloud_availability_zones.all.names[0]
  security_group_ids = [huaweicloud_networking_secgroup.app.id]

  network {
    uuid = huaweicloud_vpc_subnet.inside.id
  }

  lifecycle {
    ignore_changes = [flavor_id]
  }
}

resource "huaweicloud_compute_instance" "bastion" {
  count = 2

  name             = "bastion-${count.index}"
  image_name       = "Debian 12.0.0 64bit"
  flavor_id        = "s6.small.1"
  system_disk_size = 40
  eip_type         = "5_bgp"

  network {
    uuid = huaweicloud_vpc_subnet.inside.id
  }

  bandwidth {
    share_type = "PER"
    size       = 5
  }

  data_disks {
    type = "SSD"
    size = 100
  }

  provisioner "local-exec" {
    command = "echo ${self.name} ${self.public_ip}"
  }
}

resource "huaweicloud_lb_loadbalancer" "app" {
  vip_subnet_id = huaweicloud_vpc_subnet.inside.ipv4_subnet_id
}

resource "huaweicloud_lb_pool" "app" {
  loadbalancer_id = huaweicloud_lb_loadbalancer.app.id
  protocol        = "TCP"
  lb_method       = "ROUND_ROBIN"
}

resource "huaweicloud_lb_member" "app" {
  for_each = huaweicloud_compute_instance.app

  pool_id       = huaweicloud_lb_pool.app.id
  address       = each.value.network[0].fixed_ip_v4
  protocol_port = 80
  subnet_id     = huaweicloud_vpc_subnet.inside.ipv4_subnet_id
}

output "apps" {
  value = { for role, server in huaweicloud_compute_instance.app : role => server.access_ip_v4 }
}

output "macs" {
  value = values(huaweicloud_compute_instance.app)[*].network[0].mac
}

output "bastions" {
  value = huaweicloud_compute_instance.bastion[*].public_ip
}

output "last" {
  value = element(huaweicloud_compute_instance.bastion, length(huaweicloud_compute_instance.bastion) - 1).id
}
