//! `yamldecode` and `yamlencode`. Terraform's YAML is neither Heat's 1.1 nor quite 1.2.

mod read;
mod write;

pub use read::decode;
pub use write::encode;
