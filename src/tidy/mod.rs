//! Passes from model to model.
