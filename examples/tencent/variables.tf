variable "name" {
  description = "Starts the name of everything that is built"
  type        = string
  default     = "web"
}

variable "region" {
  type    = string
  default = "ap-singapore"
}

variable "cidr" {
  description = "The addresses of the network"
  type        = string
  default     = "10.20.0.0/16"
}

variable "servers" {
  description = "How many servers to build"
  type        = number
  default     = 2

  validation {
    condition     = var.servers >= 1 && var.servers <= 20
    error_message = "Must be from 1 to 20."
  }
}
