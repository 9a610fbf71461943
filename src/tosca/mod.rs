//! The TOSCA dialect of Huawei's Application Orchestration Service, AOS.

pub mod schema;
pub mod template;
