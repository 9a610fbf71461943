variable "t" { type = string }
variable "digits" { type = string }
variable "cidr" { type = string }
variable "n" { type = number }
variable "i" { type = number }
variable "b" { type = bool }
variable "l" { type = list(string) }
variable "numbers" { type = list(number) }
variable "s" { type = set(string) }
variable "m" { type = map(string) }
variable "j" { type = any }

variable "maybe" {
  type    = string
  default = null
}

variable "limit" {
  type    = number
  default = null
}

variable "o" {
  type = object({ name = string, size = optional(number, 10), zone = optional(string), tags = optional(set(string), []) })
}

variable "rules" {
  type = list(object({ port = number, protocol = optional(string, "tcp") }))
}

variable "nodes" {
  type    = map(object({ size = optional(number, 1) }))
  default = { web = {}, db = { size = "4" } }
}

locals {
  prefix = "${var.t}-web"
  sizes  = { a = 1, web = 2 }
}

