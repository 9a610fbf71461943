//! Turns the model into HOT templates.

pub mod functions;
