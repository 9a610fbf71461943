resource "tencentcloud_vpc" "main" {
  name       = "main"
  cidr_block = "10.0.0.0/16"
}

resource "tencentcloud_subnet" "inside" {
  name              = "inside"
  vpc_id            = tencentcloud_vpc.main.id
  cidr_block        = "10.0.1.0/24"
  availability_zone = "ap-singapore-1"
}

resource "tencentcloud_security_group" "web" {
  name = "web"
}

resource "tencentcloud_security_group_lite_rule" "web" {
  security_group_id = tencentcloud_security_group.web.id
  ingress           = ["ACCEPT#192.0.2.7#22#TCP", "ACCEPT#10.0.0.0/16#80,443#TCP", "DROP#0.0.0.0/0#ALL#ALL"]
}

resource "tencentcloud_key_pair" "operator" {
  key_name   = "operator"
  public_key = "ssh-ed25519 AAAA"
}

resource "tencentcloud_instance" "web" {
  instance_name           = "web"
  availability_zone       = "ap-singapore-1"
  image_id                = "img-487zeit5"
  instance_type           = "S5.MEDIUM4"
  system_disk_type        = "CLOUD_PREMIUM"
  vpc_id                  = tencentcloud_vpc.main.id
  subnet_id               = tencentcloud_subnet.inside.id
  orderly_security_groups = [tencentcloud_security_group.web.id]
  key_ids                 = [tencentcloud_key_pair.operator.id]
  tags                    = { role = "web" }

  data_disks {
    data_disk_type = "CLOUD_PREMIUM"
    data_disk_size = 50
  }
}

resource "tencentcloud_eip" "web" {
  internet_max_bandwidth_out = 5
}

resource "tencentcloud_eip_association" "web" {
  eip_id      = tencentcloud_eip.web.id
  instance_id = tencentcloud_instance.web.id
}

resource "tencentcloud_cbs_storage" "data" {
  storage_name      = "data"
  storage_type      = "CLOUD_SSD"
  storage_size      = 100
  availability_zone = "ap-singapore-1"
}

resource "tencentcloud_cbs_storage_attachment" "data" {
  storage_id  = tencentcloud_cbs_storage.data.id
  instance_id = tencentcloud_instance.web.id
}

resource "tencentcloud_clb_instance" "web" {
  clb_name     = "web"
  network_type = "INTERNAL"
  vpc_id       = tencentcloud_vpc.main.id
  subnet_id    = tencentcloud_subnet.inside.id
}

resource "tencentcloud_clb_listener" "web" {
  clb_id        = tencentcloud_clb_instance.web.id
  listener_name = "web"
  protocol      = "TCP"
  port          = 80
}

resource "tencentcloud_clb_attachment" "web" {
  clb_id      = tencentcloud_clb_instance.web.id
  listener_id = tencentcloud_clb_listener.web.listener_id

  targets {
    instance_id = tencentcloud_instance.web.id
    port        = 80
  }
}

output "address" {
  value = tencentcloud_clb_instance.web.clb_vips[0]
}
