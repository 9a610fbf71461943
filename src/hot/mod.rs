//! OpenStack Heat's dialect, HOT: read into [`template::Bundle`], checked against Heat's own schema, then lowered into
//! the model.

pub mod check;
pub mod keep;
pub mod lower;
pub mod raise;
pub mod read;
pub mod schema;
pub mod template;
pub mod write;
