terraform {
  required_providers {
    huaweicloud = {
      source  = "huaweicloud/huaweicloud"
      version = "~> 1.60.1"
    }
  }

  backend "local" {}
}

variable "password" {
  type      = string
  sensitive = true
}

variable "packages" {
  type    = list(string)
  default = ["nginx"]
}

resource "huaweicloud_compute_instance" "web" {
  name        = "web-${substr(filemd5("motd"), 0, 6)}"
  description = file("${path.module}/motd")
  image_id    = "3c1f"
  flavor_id   = "s6.small.1"
  admin_pass  = var.password
  user_data   = templatefile("boot.sh.tftpl", { packages = var.packages })

  network {
    uuid = "8e0d"
  }
}
