//! How Heat's types correspond to provider resources.
