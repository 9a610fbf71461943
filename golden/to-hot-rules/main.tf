terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "ports" {
  type    = list(string)
  default = ["80", "443"]
}

resource "openstack_networking_secgroup_v2" "web" {
  name = "web"
}

resource "openstack_networking_secgroup_rule_v2" "web" {
  for_each = toset(var.ports)

  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value
  port_range_max    = each.value
}

# The group keeps Neutron's default rules beside this one.
resource "openstack_networking_secgroup_rule_v2" "to_database" {
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "egress"
  ethertype         = "IPv4"
  remote_group_id   = openstack_networking_secgroup_v2.database.id
}

resource "openstack_networking_secgroup_v2" "database" {
  name                 = "database"
  delete_default_rules = true
}

resource "openstack_networking_secgroup_rule_v2" "peers" {
  security_group_id = openstack_networking_secgroup_v2.database.id
  direction         = "egress"
  ethertype         = "IPv4"
  remote_group_id   = openstack_networking_secgroup_v2.database.id
}

# The two groups name each other, so one rule stands alone.
resource "openstack_networking_secgroup_rule_v2" "from_web" {
  security_group_id = openstack_networking_secgroup_v2.database.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 5432
  port_range_max    = 5432
  remote_group_id   = openstack_networking_secgroup_v2.web.id
}
