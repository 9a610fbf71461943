output "api_url" {
  value = module.rke.api_url
}

output "kubeconfig_path" {
  value = local_sensitive_file.kubeconfig.filename
}
