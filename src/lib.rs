//! Converts infrastructure templates from one dialect to another.
//!
//! The stages are listed from the bottom up, and each imports only those before it. Only those that run a stack do I/O.
//! For the others, files come through [`files::Files`].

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
