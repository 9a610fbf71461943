terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

resource "openstack_networking_secgroup_v2" "closed" {
  name                 = "closed"
  delete_default_rules = true
}

resource "openstack_compute_instance_v2" "server" {
  name        = "server"
  image_name  = "debian-12"
  flavor_name = "m1.small"
  power_state = "shutoff"

  network {
    name = "inside"
  }

  lifecycle {
    prevent_destroy = true
  }
}

resource "openstack_objectstorage_object_v1" "page" {
  container_name = "site"
  name           = "index.html"
  content        = "Hello"
}

output "created" {
  value = openstack_compute_instance_v2.server.created
}
