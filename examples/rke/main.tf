# A Kubernetes cluster of one node: a DigitalOcean droplet, which provisioners prepare and RKE then takes over.

terraform {
  required_providers {
    digitalocean = {
      source = "digitalocean/digitalocean"
    }
    local = {
      source = "hashicorp/local"
    }
    tls = {
      source = "hashicorp/tls"
    }
  }
}

resource "tls_private_key" "node" {
  algorithm = "ED25519"
}

resource "digitalocean_ssh_key" "node" {
  name       = var.name
  public_key = tls_private_key.node.public_key_openssh
}

resource "digitalocean_droplet" "node" {
  name     = "${var.name}-node"
  region   = var.region
  size     = var.size
  image    = "ubuntu-22-04-x64"
  ssh_keys = [digitalocean_ssh_key.node.fingerprint]

  connection {
    host        = self.ipv4_address
    user        = "root"
    private_key = tls_private_key.node.private_key_openssh
  }

  provisioner "file" {
    source      = "${path.module}/install-docker.sh"
    destination = "/root/install-docker.sh"
  }

  provisioner "remote-exec" {
    inline = [
      "cloud-init status --wait",
      "sh /root/install-docker.sh",
    ]
  }
}

module "rke" {
  source = "./modules/rke"

  name    = var.name
  ssh_key = tls_private_key.node.private_key_openssh

  nodes = [{
    address          = digitalocean_droplet.node.ipv4_address
    internal_address = digitalocean_droplet.node.ipv4_address_private
  }]
}

resource "local_sensitive_file" "kubeconfig" {
  filename        = "${path.root}/kubeconfig.yaml"
  content         = module.rke.kubeconfig
  file_permission = "0600"
}
