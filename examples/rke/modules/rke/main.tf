# Installs Kubernetes on servers that have Docker.

terraform {
  required_providers {
    rke = {
      source = "rancher/rke"
    }
  }
}

variable "name" {
  type = string
}

variable "nodes" {
  type = list(object({
    address          = string
    internal_address = optional(string)
    user             = optional(string, "root")
    roles            = optional(list(string), ["controlplane", "etcd", "worker"])
  }))
}

variable "ssh_key" {
  description = "The private key that logs in to every node"
  type        = string
  sensitive   = true
}

resource "rke_cluster" "this" {
  cluster_name          = var.name
  enable_cri_dockerd    = true
  ignore_docker_version = true

  dynamic "nodes" {
    for_each = var.nodes

    content {
      address          = nodes.value.address
      internal_address = nodes.value.internal_address
      user             = nodes.value.user
      role             = nodes.value.roles
      ssh_key          = var.ssh_key
    }
  }
}

output "api_url" {
  value = rke_cluster.this.api_server_url
}

output "kubeconfig" {
  value     = rke_cluster.this.kube_config_yaml
  sensitive = true
}
