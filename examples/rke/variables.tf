variable "name" {
  description = "The name of the cluster"
  type        = string
  default     = "demo"
}

variable "region" {
  type    = string
  default = "ams3"
}

variable "size" {
  description = "The droplet's size. Kubernetes needs 4 GB"
  type        = string
  default     = "s-2vcpu-4gb"
}
