variable "environment" {
  type    = string
  default = "test"

  validation {
    condition     = contains(["test", "live"], var.environment)
    error_message = "Must be test or live."
  }
}

variable "workers" {
  type    = number
  default = 3

  validation {
    condition     = var.workers >= 2 && var.workers <= 9
    error_message = "Must be from 2 to 9."
  }
}

variable "topics" {
  type    = set(string)
  default = ["orders", "refunds"]
}

variable "database_password" {
  type      = string
  sensitive = true
}

variable "subnet_id" {
  type = string
}

locals {
  is_live = var.environment == "live"
  flavors = { test = "s6.small.1", live = "s6.large.2" }
}

data "huaweicloud_images_image" "debian" {
  name = "Debian 12"
}

# All alike, so one node builds them.
resource "huaweicloud_compute_instance" "worker" {
  count = var.workers

  name             = "worker"
  image_id         = data.huaweicloud_images_image.debian.id
  flavor_id        = local.flavors[var.environment]
  system_disk_type = local.is_live ? "SSD" : "SAS"
  user_data        = templatefile("${path.module}/boot.sh.tftpl", { environment = var.environment })

  network {
    uuid = var.subnet_id
  }
}

resource "huaweicloud_rds_mysql_account" "shop" {
  count = local.is_live ? 1 : 0

  instance_id = "4d8e1c"
  name        = "shop"
  password    = var.database_password
  depends_on  = [module.queue]
}

module "queue" {
  source   = "./queue"
  for_each = var.topics

  name = format("%s-%s", var.environment, each.key)
}

output "addresses" {
  value = huaweicloud_compute_instance.worker[*].access_ip_v4
}

output "first_worker" {
  value = huaweicloud_compute_instance.worker[0].id
}

output "topics" {
  value = { for name, queue in module.queue : name => queue.urn }
}
