variable "zones" {
  type = "list"
  defualt = ["a"]
}

variable "sizes" {
  default {
    small = 1
  }
}

resource "openstack_compute_instance_v2" "web" {
  name = lowr("WEB")
  name = "web"
  tags = list("a", "b")
}

module "dns" {
  source = "example/dns/openstack"
}

ouput "name" {
  value = openstack_compute_instance_v2.web.name
}
