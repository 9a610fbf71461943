//! The TOSCA dialect of Huawei's Application Orchestration Service, AOS.

pub mod check;
mod constraint;
pub mod lower;
pub mod raise;
pub mod read;
pub mod schema;
pub mod template;
pub mod write;
