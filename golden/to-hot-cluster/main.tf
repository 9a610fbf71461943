terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "workers" {
  type    = number
  default = 2
}

variable "prefix" {
  type    = string
  default = "app"
}

variable "ports" {
  type    = list(number)
  default = [22, 443]
}

resource "openstack_networking_network_v2" "net" {
  name = "${var.prefix}-net"
}

resource "openstack_networking_subnet_v2" "net" {
  network_id = openstack_networking_network_v2.net.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_secgroup_v2" "worker" {
  name = "${var.prefix}-worker"
}

resource "openstack_networking_secgroup_rule_v2" "worker" {
  count             = length(var.ports)
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = element(var.ports, count.index)
  port_range_max    = element(var.ports, count.index)
  security_group_id = openstack_networking_secgroup_v2.worker.id
}

data "cloudinit_config" "worker" {
  count         = var.workers
  gzip          = false
  base64_encode = false

  part {
    content_type = "text/cloud-config"
    content      = yamlencode({ hostname = "${var.prefix}-${count.index}" })
  }

  part {
    content_type = "text/x-shellscript"
    content      = templatefile("${path.module}/join.sh.tftpl", { index = count.index })
  }
}

resource "openstack_compute_instance_v2" "worker" {
  count           = var.workers
  name            = format("%s-%02d", var.prefix, count.index + 1)
  image_name      = "cirros"
  flavor_name     = "m1.tiny"
  security_groups = [openstack_networking_secgroup_v2.worker.name]
  user_data       = data.cloudinit_config.worker[count.index].rendered

  network {
    uuid        = openstack_networking_network_v2.net.id
    fixed_ip_v4 = cidrhost(openstack_networking_subnet_v2.net.cidr, 10 + count.index)
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  count = var.workers
  name  = "${openstack_compute_instance_v2.worker[count.index].name}-data"
  size  = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  count       = var.workers
  instance_id = element(openstack_compute_instance_v2.worker.*.id, count.index)
  volume_id   = element(openstack_blockstorage_volume_v3.data.*.id, count.index)
}

output "addresses" {
  value = { for server in openstack_compute_instance_v2.worker : server.name => server.access_ip_v4 }
}
