output "names" {
  value = local.names
}

output "urls" {
  value = formatlist("http://%s/", tencentcloud_instance.web[*].public_ip)
}
