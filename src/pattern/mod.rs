//! The pattern languages. The matcher and the prover share these parsed forms.

pub mod command;
pub mod domain;
pub mod path;
pub mod wildcard;
