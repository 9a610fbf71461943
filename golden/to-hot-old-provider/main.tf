terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

resource "openstack_compute_secgroup_v2" "web" {
  name        = "web"
  description = "SSH from outside, anything within"

  rule {
    ip_protocol = "tcp"
    from_port   = 22
    to_port     = 22
    cidr        = "0.0.0.0/0"
  }

  rule {
    ip_protocol = "icmp"
    from_port   = 8
    to_port     = 0
    cidr        = "0.0.0.0/0"
  }

  rule {
    ip_protocol = "icmp"
    from_port   = -1
    to_port     = -1
    self        = true
  }
}

resource "openstack_compute_instance_v2" "web" {
  name            = "web"
  image_name      = "cirros"
  flavor_name     = "m1.tiny"
  security_groups = ["${openstack_compute_secgroup_v2.web.name}"]
  user_data       = "${data.template_file.boot.rendered}"

  network {
    name = "private"
  }
}

data "template_file" "boot" {
  template = "${file("${path.module}/boot.sh")}"

  vars = {
    address = "${openstack_compute_floatingip_v2.web.address}"
  }
}

resource "openstack_compute_floatingip_v2" "web" {
  pool = "public"
}

resource "openstack_compute_floatingip_associate_v2" "web" {
  floating_ip = "${openstack_compute_floatingip_v2.web.address}"
  instance_id = "${openstack_compute_instance_v2.web.id}"
}

resource "openstack_blockstorage_volume_v2" "data" {
  name = "data"
  size = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = "${openstack_compute_instance_v2.web.id}"
  volume_id   = "${openstack_blockstorage_volume_v2.data.id}"
}
