terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

variable "name" {}
variable "tags" {}

module "port" {
  source   = "./port"
  name     = var.name
  networks = module.network.ids
}

module "network" {
  source = "./network"
  tags   = concat(var.tags, ["shop"])
}

resource "time_sleep" "settled" {
  create_duration = "1.5m"
  depends_on      = [module.port]
}

resource "random_integer" "vlan" {
  min = 100
  max = 199
}

output "vlan" {
  value = random_integer.vlan.result
}
