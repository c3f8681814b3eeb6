//! Reasoning about rules: proofs, comparisons and advice. Every claim is checked with the resolver.

pub mod coverage;
pub mod dead;
pub mod diff;
pub mod instances;
pub mod near_miss;
mod path_examples;
mod path_proof;
mod path_search;
pub mod proposal;
pub mod remedy;
pub mod risk;
pub mod setting_changes;
pub mod suggest;
