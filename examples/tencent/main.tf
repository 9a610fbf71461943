# Web servers on Tencent Cloud, in a network of their own. Each sets itself up with cloud-init.

terraform {
  required_providers {
    tencentcloud = {
      source = "tencentcloudstack/tencentcloud"
    }
    template = {
      source = "hashicorp/template"
    }
  }
}

provider "tencentcloud" {
  region = var.region
}

locals {
  names = [for number in range(1, var.servers + 1) : format("%s-%02d", var.name, number)]
  zone  = data.tencentcloud_availability_zones_by_product.cvm.zones[0].name
}

data "tencentcloud_availability_zones_by_product" "cvm" {
  product = "cvm"
}

data "tencentcloud_images" "ubuntu" {
  image_type       = ["PUBLIC_IMAGE"]
  image_name_regex = "^Ubuntu Server 24.04"
}

data "tencentcloud_instance_types" "small" {
  cpu_core_count   = 2
  memory_size      = 4
  exclude_sold_out = true

  filter {
    name   = "zone"
    values = [local.zone]
  }
}

data "template_file" "cloud_init" {
  count    = var.servers
  template = file("${path.module}/cloud-init.yaml.tpl")

  vars = {
    hostname = local.names[count.index]
    greeting = format("Server %d of %d", count.index + 1, var.servers)
  }
}

resource "tencentcloud_vpc" "main" {
  name       = var.name
  cidr_block = var.cidr
}

resource "tencentcloud_subnet" "web" {
  name              = var.name
  vpc_id            = tencentcloud_vpc.main.id
  availability_zone = local.zone
  cidr_block        = cidrsubnet(var.cidr, 8, 1)
}

resource "tencentcloud_security_group" "web" {
  name = var.name
}

resource "tencentcloud_security_group_rule_set" "web" {
  security_group_id = tencentcloud_security_group.web.id

  ingress {
    action     = "ACCEPT"
    cidr_block = "0.0.0.0/0"
    protocol   = "TCP"
    port       = "80"
  }

  egress {
    action     = "ACCEPT"
    cidr_block = "0.0.0.0/0"
    protocol   = "ALL"
    port       = "ALL"
  }
}

resource "tencentcloud_instance" "web" {
  count = var.servers

  instance_name              = local.names[count.index]
  availability_zone          = local.zone
  image_id                   = data.tencentcloud_images.ubuntu.images[0].image_id
  instance_type              = data.tencentcloud_instance_types.small.instance_types[0].instance_type
  vpc_id                     = tencentcloud_vpc.main.id
  subnet_id                  = tencentcloud_subnet.web.id
  orderly_security_groups    = [tencentcloud_security_group.web.id]
  allocate_public_ip         = true
  internet_max_bandwidth_out = 10
  user_data_raw              = data.template_file.cloud_init[count.index].rendered

  # cloud-init installs packages, so the way out must be open when the server starts.
  depends_on = [tencentcloud_security_group_rule_set.web]
}
