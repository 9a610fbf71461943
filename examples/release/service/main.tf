variable "name" {
  type = string
}

variable "port" {
  type = number
}

variable "release" {
  type = string
}

resource "terraform_data" "process" {
  input            = "${var.name}-${var.release}:${var.port}"
  triggers_replace = var.release

  lifecycle {
    create_before_destroy = true
  }
}

output "address" {
  value = terraform_data.process.output
}
