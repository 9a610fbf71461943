terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

resource "tls_private_key" "admin" {
  algorithm = "ED25519"
}

resource "openstack_compute_keypair_v2" "admin" {
  name       = "admin"
  public_key = tls_private_key.admin.public_key_openssh
}

resource "local_sensitive_file" "key" {
  filename = "admin.pem"
  content  = tls_private_key.admin.private_key_openssh
}

output "key" {
  value     = tls_private_key.admin.private_key_openssh
  sensitive = true
}
