use std::fmt;

use super::Service;
use super::heat::Status;

/// Its text is a whole message, with the cure where there is one. It holds no credential.
#[derive(Debug)]
pub enum Error {
    /// The credentials are incomplete, or cannot be read.
    Settings(String),
    /// Keystone does not take the credentials, or a service does not take the token.
    Denied(String),
    /// No answer came, or none that can be read. `request` is a method and an address.
    Unanswered {
        service: Service,
        request: String,
        reason: String,
    },
    Refused {
        service: Service,
        request: String,
        status: u16,
        reason: String,
    },
    NoStack {
        name: String,
        project: String,
    },
    AmbiguousStack {
        name: String,
        ids: Vec<String>,
    },
    NestedStack {
        name: String,
        parent: String,
    },
    /// A stack or one of its resources is at work, failed, or holds no running object.
    Unsettled {
        subject: String,
        status: Status,
    },
    ChangedMeanwhile {
        name: String,
    },
}

impl Error {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Refused { status: 404, .. })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settings(message) | Self::Denied(message) => f.write_str(message),
            Self::Unanswered { service, request, reason } => {
                write!(f, "{service} gave no usable answer to {request}: {reason}")
            }
            Self::Refused { service, request, status, reason } => {
                write!(f, "{service} answered {request} with status {status}")?;
                if reason.is_empty() { Ok(()) } else { write!(f, ": {reason}") }
            }
            Self::NoStack { name, project } => write!(
                f,
                "there is no stack `{name}` in the project `{project}`; check the name, the project and the region \
                 with `openstack stack list`"
            ),
            Self::AmbiguousStack { name, ids } => {
                write!(f, "`{name}` names more than one stack; give one of these ids: {}", ids.join(", "))
            }
            Self::NestedStack { name, parent } => {
                write!(f, "`{name}` is nested in the stack {parent}; name the outermost stack")
            }
            Self::Unsettled { subject, status } => write!(f, "{subject} is {status}; {}", status.cure()),
            Self::ChangedMeanwhile { name } => {
                write!(f, "the stack `{name}` changed while it was read; try again when nothing else works on it")
            }
        }
    }
}

impl std::error::Error for Error {}
