//! The only requests that change anything. Heat answers each at once, and then does the work.

use serde_json::{Value, json};
use ureq::http::Method;

use super::Stack;
use crate::openstack::Service::Orchestration;
use crate::openstack::{Client, Error};

/// Replaces the template, and adds to the environment. Heat keeps the files and the parameters, hidden ones too.
///
/// A failure is not rolled back, since a rollback is one more update, under the old environment.
pub fn update(cloud: &Client, stack: &Stack, template: &Value, environment: &Value) -> Result<(), Error> {
    let body = json!({"template": template, "environment": environment, "disable_rollback": true});
    cloud.send(Orchestration, Method::PATCH, &stack.path(), Some(&body)).map(drop)
}

/// Removes the stack and its snapshots, and leaves its resources and its nested stacks.
pub fn abandon(cloud: &Client, stack: &Stack) -> Result<(), Error> {
    cloud.send(Orchestration, Method::DELETE, &format!("{}/abandon", stack.path()), None).map(drop)
}

/// Removes the stack, its snapshots, and **every resource that is not retained**.
pub fn delete(cloud: &Client, stack: &Stack) -> Result<(), Error> {
    cloud.send(Orchestration, Method::DELETE, &stack.path(), None).map(drop)
}
