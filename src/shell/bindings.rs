//! What the client knows of the variables that a command sets.

use rustc_hash::FxHashMap;

use super::statements::Walker;
use super::{Obstacle, Word};
use crate::client::variables;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Binding {
    Literal(String),
    /// Set from a command's output, by `read`, or too late for the client to fill it in.
    Runtime,
    /// Set where the command may not have been, or in a process of its own.
    Unknown,
}

#[derive(Default)]
pub(super) struct Bindings {
    by_name: FxHashMap<String, Binding>,
    /// The names that have been set in the scopes that are still open, in order.
    recent: Vec<String>,
    is_guarded: bool,
}

impl Bindings {
    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.by_name.get(name)
    }

    /// The client does so at an `&`.
    pub fn forget_all(&mut self) {
        self.by_name = FxHashMap::default();
    }

    pub fn set(&mut self, name: &str, binding: Binding) {
        self.recent.push(name.to_owned());
        self.by_name.insert(name.to_owned(), binding);
    }
}

impl Walker<'_, '_> {
    /// The client fills in only the values that open the command, and that are given once.
    pub(super) fn binding(&mut self, assignment: &Word) -> Binding {
        self.is_opening &= !assignment.is_runtime;
        match assignment.text().split_once('=') {
            _ if assignment.raw.split('=').next().is_some_and(|name| name.ends_with('+')) => Binding::Unknown,
            Some((name, value)) if self.is_opening && self.variables.get(name).is_none() => {
                Binding::Literal(value.to_owned())
            }
            _ => Binding::Runtime,
        }
    }

    pub(super) fn bind(&mut self, name: &str, binding: Binding) {
        let is_unsettled = self.variables.is_guarded && matches!(self.variables.get(name), Some(Binding::Literal(_)));
        if variables::is_reserved(name) || is_unsettled {
            self.note(Obstacle::Assignment);
        }
        self.variables.set(name, binding);
    }

    /// During `walk`, the client does not let a variable that it has filled in be set again.
    pub(super) fn guarded(&mut self, walk: impl FnOnce(&mut Self)) {
        let was_guarded = std::mem::replace(&mut self.variables.is_guarded, true);
        walk(self);
        self.variables.is_guarded = was_guarded;
    }

    /// With `is_apart`, the variables that are set during `walk` are not filled in, and are unknown after it.
    pub(super) fn scope(&mut self, is_apart: bool, walk: impl FnOnce(&mut Self)) {
        if is_apart {
            self.is_opening = false;
            self.forgetting(Binding::Unknown, walk);
        } else {
            walk(self);
        }
    }

    /// After `walk`, no more than `rest` is known of the variables that it sets.
    pub(super) fn forgetting(&mut self, rest: Binding, walk: impl FnOnce(&mut Self)) {
        let start = self.variables.recent.len();
        walk(self);
        self.is_opening = false;
        let Bindings { by_name, recent, .. } = &mut self.variables;
        for name in &recent[start..] {
            if let Some(known) = by_name.get_mut(name).filter(|known| **known != Binding::Unknown) {
                *known = rest.clone();
            }
        }
        if rest == Binding::Unknown {
            recent.truncate(start);
        }
    }
}
