variable "servers" {
  default = 2
}

variable "greeting" {
  type    = list(string)
  default = ["hello, world", "bye"]
}

resource "openstack_compute_instance_v2" "web" {
  count = var.servers

  name        = "web"
  image_name  = "debian"
  flavor_name = "m1.small"
  user_data   = "echo ${count.index + 1} ${join(" ", var.greeting)}"
}
