# Needs no plugin: terraform_data only keeps values in the state.

variable "release" {
  description = "A new one replaces each service, the new before the old goes."
  type        = string
  default     = "1.0"
}

variable "services" {
  description = "The port of each service."
  type        = map(number)
  default     = { api = 8080, web = 80 }
}

module "service" {
  source   = "./service"
  for_each = var.services

  name    = each.key
  port    = each.value
  release = var.release
}

resource "terraform_data" "directory" {
  input = { for name, service in module.service : name => service.address }
}

output "addresses" {
  value = terraform_data.directory.output
}
