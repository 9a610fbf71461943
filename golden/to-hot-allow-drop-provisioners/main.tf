terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "ssh_user" {
  default = "ubuntu"
}

resource "openstack_compute_instance_v2" "web" {
  name        = "web"
  image_name  = "ubuntu"
  flavor_name = "m1.small"

  network {
    name = "private"
  }

  provisioner "remote-exec" {
    inline = ["sudo apt-get install -y nginx"]

    connection {
      host        = self.access_ip_v4
      user        = var.ssh_user
      private_key = file("~/.ssh/id_ed25519")
    }
  }
}

resource "null_resource" "announce" {
  triggers = {
    server = openstack_compute_instance_v2.web.id
  }

  provisioner "local-exec" {
    command = "echo ready"
  }
}

resource "openstack_blockstorage_volume_v3" "logs" {
  size       = 10
  depends_on = [null_resource.announce]
}
