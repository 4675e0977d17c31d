//! How notes and progress reach the library's caller. The library itself never prints.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};

use crate::base::parallel::lock;

/// Something that raygauge has to say while it works.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Message<'a> {
    /// Something was assumed, ignored or left out. Each note comes only once.
    Note(&'a str),
    /// A new part of the work begins.
    Step(&'a str),
    /// This share of that part is done, from 0 to 1. The text says about how long is left.
    Progress(f64, &'a str),
}

impl Display for Message<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Note(text) => write!(formatter, "note: {text}"),
            Self::Step(text) | Self::Progress(_, text) => formatter.write_str(text),
        }
    }
}

type Hear = dyn Fn(Message) + Send + Sync;

/// Passes messages on, and keeps the notes. Its clones share them. The default only keeps them.
#[derive(Clone, Default)]
pub struct Listener {
    hear: Option<Arc<Hear>>,
    notes: Arc<Mutex<Vec<String>>>,
}

impl Listener {
    pub fn new(hear: impl Fn(Message) + Send + Sync + 'static) -> Self {
        Self {
            hear: Some(Arc::new(hear)),
            ..Self::default()
        }
    }

    pub fn send(&self, message: Message) {
        if let Some(hear) = &self.hear {
            hear(message);
        }
    }

    pub fn step(&self, text: String) {
        self.send(Message::Step(&text));
    }

    /// One file may be opened for many rows, so a repeat is dropped.
    pub fn note(&self, text: String) {
        let mut notes = lock(&self.notes);
        if !notes.contains(&text) {
            self.send(Message::Note(&text));
            notes.push(text);
        }
    }

    pub fn notes(&self) -> Vec<String> {
        lock(&self.notes).clone()
    }
}
