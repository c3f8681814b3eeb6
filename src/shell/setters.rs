//! The builtins that change the variables which their arguments name.

use super::bindings::Binding;
use super::statements::Walker;
use super::{Obstacle, Word, name_length};
use crate::client::arguments::{is_flag, operands, values_of};
use crate::client::variables;

impl Walker<'_, '_> {
    pub(super) fn setter(&mut self, program: &str, arguments: &[Word]) {
        let names = || arguments.iter().map(Word::text);
        match (program, arguments) {
            ("read", _) => self.read(arguments),
            ("builtin" | "command", [read, rest @ ..]) if read.raw == "read" => self.read(rest),
            ("unset", _) => self.unset(arguments),
            ("printf", [flag, name, ..]) if flag.raw == "-v" => self.overwrite(name.text()),
            ("mapfile" | "readarray", _) => names().chain(["MAPFILE"]).for_each(|name| self.overwrite(name)),
            ("getopts" | "wait", _) => names().for_each(|name| self.overwrite(name)),
            _ => {}
        }
    }

    fn read(&mut self, arguments: &[Word]) {
        let names = operands(arguments, &["-p", "-t", "-n", "-N", "-d", "-u", "-i"]);
        // zsh evaluates these values, and any shell a subscript.
        if values_of(arguments, &["-t", "-n"]).any(|value| value.text().parse::<f64>().is_err())
            || names.iter().any(|name| !is_name(name.text()))
        {
            self.note(Obstacle::KnownVariable);
        }
        if names.iter().any(|name| variables::is_evaluated(name.text())) {
            self.note(Obstacle::Assignment);
        }
        for name in names.iter().map(|name| name.text()).chain(names.is_empty().then_some("REPLY")) {
            self.bind(&name[..name_length(name)], Binding::Runtime);
        }
    }

    fn unset(&mut self, arguments: &[Word]) {
        let is_of_functions = arguments.first().is_some_and(|flag| flag.raw == "-f");
        for name in arguments.iter().map(|word| word.raw).filter(|word| !is_flag(word)) {
            let is_in_doubt = is_of_functions && self.variables.get(name) == Some(&Binding::Runtime);
            if !is_name(name) || variables::is_reserved(name) || is_in_doubt {
                self.note(Obstacle::Assignment);
            } else if !is_of_functions {
                self.variables.set(name, Binding::Literal(String::new()));
            }
        }
    }

    fn overwrite(&mut self, name: &str) {
        if variables::is_reserved(name) {
            self.note(Obstacle::Assignment);
        } else if self.variables.get(name).is_some() {
            self.variables.set(name, Binding::Unknown);
        }
    }
}

pub(super) fn is_name(text: &str) -> bool {
    name_length(text) == text.len() && !text.starts_with(|first: char| first.is_ascii_digit())
}
