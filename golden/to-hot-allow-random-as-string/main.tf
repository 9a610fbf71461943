terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

resource "random_id" "suffix" {
  byte_length = 4
}

resource "random_pet" "site" {
  prefix = "shop"
}

resource "random_password" "admin" {
  length  = 20
  special = false
}

resource "openstack_networking_network_v2" "site" {
  name        = "net-${random_id.suffix.hex}"
  description = "${random_pet.site.id}, number ${random_id.suffix.dec}"
}

output "password" {
  value     = random_password.admin.result
  sensitive = true
}
