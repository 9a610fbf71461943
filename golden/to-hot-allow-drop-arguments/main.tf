terraform {
  required_providers {
    openstack = {
      source = "terraform-provider-openstack/openstack"
    }
  }
}

resource "openstack_lb_loadbalancer_v2" "front" {
  name               = "front"
  region             = "north"
  vip_subnet_id      = "8c2c3e0a-5f0e-4a53-9d0c-0d6f1c7a9b11"
  security_group_ids = ["1b0f6c52-2d6e-4f0b-8a55-3a1f0e6d7c22"]
}
