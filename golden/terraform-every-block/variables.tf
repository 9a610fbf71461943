variable "nodes" {
  type     = list(object({ name = string, port = optional(number, 22), pair = optional(tuple([string, any])) }))
  nullable = false

  validation {
    condition     = length(var.nodes) > 0
    error_message = "Give at least one node."
  }
}

variable "limits" {
  type = object({
    disk = number # in GiB
  })
  default = null
}

variable "password" {
  sensitive = true
}
