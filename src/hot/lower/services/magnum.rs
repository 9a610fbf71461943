//! Container clusters.

use super::{Structure, parts};
use crate::diagnostics::Span;

pub const CLUSTER: Structure =
    Structure { build: |scope, _| parts::note_secret(scope, "the admin kubeconfig", Span::NONE), ..Structure::NONE };
