resource "huaweicloud_kps_keypair" "login" {
  name       = "login"
  public_key = file("~/.ssh/id_rsa.pub")

  provisioner "local-exec" {
    command = "true"
  }
}

resource "huaweicloud_dis_stream" "events" {
  count = 2000

  stream_name     = "events-${count.index}"
  partition_count = 1
}

resource "random_id" "suffix" {
  byte_length = 4
}

resource "openstack_networking_network_v2" "old" {}

module "vpc" {
  source = "terraform-huaweicloud-modules/vpc/huaweicloud"
}
