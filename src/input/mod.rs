//! Reads rules and calls.

mod batch;
pub mod calls;
mod chunks;
pub mod commands;
pub mod locations;
pub mod rules_file;
mod rules_text;
mod settings;
pub mod setup;
pub mod transcript;
