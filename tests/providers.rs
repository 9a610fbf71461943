//! Providers: finding, installing and running them, and the life of one instance.
#![cfg(test)]
#![cfg(unix)]

mod providers {
    mod builtin;
    mod finding;
    mod installing;
    mod life;
    mod processes;
    mod protocols;
    mod registry;
    mod support;
}
