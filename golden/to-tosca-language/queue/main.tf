variable "name" {
  type = string
}

resource "huaweicloud_smn_topic" "topic" {
  name = var.name
}

resource "huaweicloud_smn_subscription" "mail" {
  topic_urn = huaweicloud_smn_topic.topic.id
  protocol  = "email"
  endpoint  = "ops@example.com"
}

output "urn" {
  value = huaweicloud_smn_topic.topic.topic_urn
}
