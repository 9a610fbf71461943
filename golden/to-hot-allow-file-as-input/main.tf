terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "key_file" {
  default = "~/.ssh/id_ed25519"
}

resource "openstack_compute_keypair_v2" "admin" {
  name       = "admin"
  public_key = file(pathexpand("${var.key_file}.pub"))
}

resource "openstack_compute_keypair_v2" "backup" {
  name       = "backup"
  public_key = file("~/.ssh/backup.pub")
}
