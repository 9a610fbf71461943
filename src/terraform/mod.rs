//! Terraform's dialect.
