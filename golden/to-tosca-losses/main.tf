variable "name" {
  type = string
}

resource "huaweicloud_vpc" "main" {
  name = upper(var.name)
  cidr = "10.0.0.0/16"
  tags = { team = "shop" }

  lifecycle {
    prevent_destroy = true
  }
}

resource "huaweicloud_networking_secgroup_rule" "block" {
  security_group_id = "9f2a"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22,3389"
  action            = "deny"
}

resource "huaweicloud_dns_zone" "shop" {
  name = "example.com."
}

resource "huaweicloud_compute_volume_attach" "elsewhere" {
  instance_id = "77c1"
  volume_id   = "0b3e"
}

output "status" {
  value = huaweicloud_vpc.main.status
}
