//! A small blocking client of OpenStack's APIs, for reading a live stack and releasing it from Heat.

mod catalog;
mod client;
mod clouds;
mod error;
pub mod heat;
mod login;
mod settings;
#[cfg(test)]
mod tests;
mod transport;

pub use catalog::Service;
pub use client::{Client, escaped};
pub use error::Error;
pub use settings::Settings;
