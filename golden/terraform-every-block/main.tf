# A cluster with one of each block.

terraform {
  required_version = ">= 1.8"
  required_providers {
    openstack = {
      source  = "terraform-provider-openstack/openstack"
      version = "~> 3.0" # 3.x has no floating IPs in Nova
    }
  }
  backend "local" {
    path = "state/main"
  }
}

provider "openstack" {}

provider "openstack" {
  alias  = "east"
  region = "east"
}

locals {
  // Old spellings.
  first = "${var.nodes.0.name}"
  names = var.nodes.*.name

  hosts = <<-EOT
    # managed
    %{for node in var.nodes}${node.name} %{if node.port != 22}on ${node.port}%{endif}
    %{endfor}
  EOT
}

/* The network,
   in the east. */
resource "openstack_networking_network_v2" "main" {
  provider = "openstack.east"
  name     = "${terraform.workspace}-net"
  tags = [
    "a", # first
    # second
    "b",
  ]

  lifecycle {
    create_before_destroy = true
    ignore_changes        = ["description", value_specs["mtu"]]

    postcondition {
      condition     = self.admin_state_up
      error_message = "${self.name} is down."
    }
  }
}

module "node" {
  source    = "./modules/node"
  for_each  = toset(local.names)
  providers = { openstack = openstack.east }

  name       = each.key
  networks   = [openstack_networking_network_v2.main.id]
  depends_on = ["openstack_networking_network_v2.main"]
}

resource "terraform_data" "setup" {
  input = { first = local.first, password = var.password }

  connection {
    host     = "192.0.2.1"
    password = self.input.password
  }
  provisioner "remote-exec" {
    script     = "scripts/setup.sh"
    on_failure = continue
  }
  provisioner "local-exec" {
    when    = "destroy"
    command = "sh ${path.module}/scripts/leave.sh"
  }
  lifecycle {
    replace_triggered_by = [openstack_networking_network_v2.main.id]
  }
}

output "hosts" {
  value      = local.hosts
  depends_on = [module.node]
}
