//! Reads the calls in one run of lines.

use std::sync::Arc;

use super::calls::{Item, Kind};
use super::chunks::lines;
use super::commands::{self, Entry};
use super::transcript::{self, CallId, Event};
use crate::source::{NOT_TEXT, NOT_UTF8};

const USUAL_LINE_BYTES: usize = 128;

pub(super) struct Batch {
    pub bytes: Vec<u8>,
    pub first_line: usize,
    /// The folder that the transcript's session started in.
    pub started: Option<Arc<str>>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub items: Vec<Item>,
    /// One for each [`Item::Call`].
    pub entries: Vec<Entry>,
    /// How many lines of a transcript could not be read.
    pub skipped: usize,
}

impl Contents {
    fn add(&mut self, entry: Entry, line: usize, id: Option<CallId>) {
        self.items.push(Item::Call { line, id, result: () });
        self.entries.push(entry);
    }
}

impl Batch {
    pub fn contents(self, kind: Kind) -> Contents {
        let mut contents = if kind == Kind::Transcript { self.transcript() } else { self.commands(kind) };
        contents.items.push(Item::Progress(self.bytes.len()));
        contents
    }

    fn lines(&self) -> impl Iterator<Item = (&[u8], usize)> {
        lines(&self.bytes).zip(self.first_line..).filter(|(bytes, _)| !bytes.trim_ascii().is_empty())
    }

    fn commands(&self, kind: Kind) -> Contents {
        let room = self.bytes.len() / USUAL_LINE_BYTES;
        let mut contents = Contents { items: Vec::with_capacity(room), entries: Vec::with_capacity(room), skipped: 0 };
        for (bytes, line) in self.lines() {
            let parsed = match simdutf8::basic::from_utf8(bytes) {
                Err(_) => Err(NOT_UTF8.to_owned()),
                Ok(text) if kind == Kind::Text && text.contains('\0') => Err(NOT_TEXT.to_owned()),
                Ok(text) => commands::parse_line(text, kind == Kind::JsonLines),
            };
            match parsed {
                Ok(entry) => entry.into_iter().for_each(|entry| contents.add(entry, line, None)),
                Err(message) => contents.items.push(Item::Problem { line, message }),
            }
        }
        contents
    }

    fn transcript(&self) -> Contents {
        let mut contents = Contents::default();
        let end = self.bytes.trim_ascii_end().as_ptr_range().end;
        // A transcript is cut off at its end, so the last line is always parsed.
        let is_wanted = |bytes: &[u8]| bytes.as_ptr_range().end >= end || !transcript::is_plain_message(bytes);
        for (bytes, line) in self.lines().filter(|(bytes, _)| is_wanted(bytes)) {
            let mut emit = |event| match event {
                Event::Call(id, entry) => {
                    contents.add(Entry { project: self.started.as_deref().map(str::to_owned), ..entry }, line, id);
                }
                Event::Refusal(id) => contents.items.push(Item::Refusal(id)),
            };
            let text = simdutf8::basic::from_utf8(bytes);
            let is_read = text.is_ok_and(|text| transcript::parse_line(text, &mut emit).is_ok());
            contents.skipped += usize::from(!is_read);
        }
        contents
    }
}
