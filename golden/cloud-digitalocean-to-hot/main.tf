resource "digitalocean_vpc" "main" {
  name     = "main"
  region   = "ams3"
  ip_range = "10.10.0.0/24"
}

resource "digitalocean_volume" "data" {
  name   = "data"
  region = "ams3"
  size   = 20
}

resource "digitalocean_droplet" "web" {
  name       = "web"
  region     = "ams3"
  size       = "s-1vcpu-1gb"
  image      = "debian-12-x64"
  vpc_uuid   = digitalocean_vpc.main.id
  volume_ids = [digitalocean_volume.data.id]
  user_data  = "#cloud-config\npackages: [nginx]\n"
}

resource "digitalocean_reserved_ip" "web" {
  region     = "ams3"
  droplet_id = digitalocean_droplet.web.id
}

resource "digitalocean_firewall" "web" {
  name        = "web"
  droplet_ids = [digitalocean_droplet.web.id]

  inbound_rule {
    protocol         = "tcp"
    port_range       = "80"
    source_addresses = ["0.0.0.0/0", "::/0"]
  }

  outbound_rule {
    protocol              = "udp"
    port_range            = "53"
    destination_addresses = ["9.9.9.9"]
  }
}

resource "digitalocean_loadbalancer" "web" {
  name        = "web"
  region      = "ams3"
  vpc_uuid    = digitalocean_vpc.main.id
  droplet_ids = [digitalocean_droplet.web.id]

  forwarding_rule {
    entry_protocol  = "http"
    entry_port      = 80
    target_protocol = "http"
    target_port     = 80
  }

  healthcheck {
    protocol = "http"
    port     = 80
    path     = "/"
  }
}

output "addresses" {
  value = [digitalocean_loadbalancer.web.ip, digitalocean_droplet.web.ipv4_address]
}
