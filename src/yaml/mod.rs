//! YAML 1.1 as Heat reads it.
