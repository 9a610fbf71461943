//! Converts infrastructure templates from one dialect to another.
//!
//! Programs use [`pipeline::convert`] and [`pipeline::check`], with the types in their signatures. The other modules
//! serve the `stackport` command, and change from release to release.
//!
//! ```
//! use std::path::Path;
//!
//! use stackport::files::{Document, File, FileError, Files};
//! use stackport::hot;
//! use stackport::lowering::StackName;
//! use stackport::pipeline::{self, Move, OnRefusal, Options, Request, Target};
//!
//! /// The template can read only what this gives it.
//! struct Scripts;
//!
//! impl Files for Scripts {
//!     fn read(&self, path: &Path) -> Result<File, FileError> {
//!         match path.to_str() {
//!             Some("boot.sh") => Ok(File { identity: path.into(), bytes: "#!/bin/sh\nuptime\n".into() }),
//!             _ => Err(FileError::NotFound),
//!         }
//!     }
//! }
//!
//! let template = "
//! heat_template_version: 2018-08-31
//! resources:
//!   web:
//!     type: OS::Nova::Server
//!     properties: {image: debian, flavor: m1.small, user_data_format: RAW, user_data: {get_file: boot.sh}}
//! ";
//! let request = Request::Hot(hot::read::Request {
//!     template: Document { path: "shop.yaml".into(), bytes: template.into() },
//!     environments: Vec::new(),
//!     value_files: Vec::new(),
//!     parameters: Vec::new(),
//!     audience: hot::read::Audience::ThisTemplate,
//! });
//! let options = Options {
//!     stack_name: StackName { default: "shop".into(), given: None },
//!     allowed: Vec::new(),
//!     on_refusal: OnRefusal::Nothing,
//! };
//!
//! let conversion = pipeline::convert(&request, &Scripts, Target::Terraform, &Move::default(), &options);
//! for found in &conversion.report.diagnostics {
//!     eprintln!("{}: {}", found.code.name(), found.cause);
//! }
//! // After an error or a loss there is no configuration. Write out both its `files` and its `copies`.
//! let configuration = conversion.configuration.ok_or("the template is refused")?;
//! let main = configuration.files.iter().find(|file| file.path == "main.tf").ok_or("there is no main.tf")?;
//! assert!(main.content.contains(r#"resource "openstack_compute_instance_v2" "web""#));
//! # Ok::<(), &str>(())
//! ```
//!
//! The stages are listed from the bottom up, and each imports only those before it. Only those that run a stack do I/O.
//! For the others, files come through [`files::Files`].

pub mod maps;

pub mod diagnostics;

pub mod files;

pub mod model;

pub mod output;

pub mod yaml;

pub mod yaql;

pub mod eval;

pub mod catalog;

pub mod lowering;
pub mod tidy;

pub mod cloud;

pub mod expand;
pub mod graph;

pub mod diff;
pub mod provider;
pub mod provision;
pub mod raising;

pub mod openstack;

pub mod engine;
pub mod hot;
pub mod native;
pub mod terraform;
pub mod tosca;

pub mod pipeline;

pub mod adopt;
