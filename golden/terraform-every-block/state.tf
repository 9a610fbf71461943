moved {
  from = module.server["a"]
  to   = module.node["a"]
}

import {
  to       = openstack_networking_network_v2.main
  id       = "7c3a"
}

removed {
  from = terraform_data.old
  lifecycle {
    destroy = false
  }
}

check "public" {
  data "openstack_networking_network_v2" "public" {
    name = "public"
  }
  assert {
    condition     = data.openstack_networking_network_v2.public.external
    error_message = "The network is not external."
  }
}
