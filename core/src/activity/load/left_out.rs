//! The keys that a scan met and did not load. Some are the reason for an error or a warning.

use crate::error::Quoted;

/// How many keys a message shows.
const SAMPLES: usize = 5;

#[derive(Default)]
pub(super) struct LeftOut {
    /// Of another pattern, or outside the range.
    pub unwanted: Samples,
    /// With text for an id, where there is no map.
    pub textual: Samples,
    /// With something where the id belongs that the pattern does not take for one.
    pub unreadable: Samples,
}

/// A count of keys, and the first few.
#[derive(Default)]
pub(super) struct Samples {
    pub count: u64,
    pub first: Vec<String>,
}

impl Samples {
    pub fn note(&mut self, key: &[u8]) {
        self.count += 1;
        if self.first.len() < SAMPLES {
            self.first.push(String::from_utf8_lossy(key).into());
        }
    }

    pub fn listing(&self) -> String {
        Vec::from_iter(self.first.iter().map(|key| Quoted(key).to_string())).join(", ")
    }
}

impl LeftOut {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let causes = [
            (&self.textual, "text for an id", "to load them, give ids an IdMap"),
            (
                &self.unreadable,
                "an id that is empty, has a colon or is not UTF-8",
                "if they are users' keys, put the fixed part of the id in the pattern",
            ),
        ];
        causes.into_iter().filter(|(keys, ..)| keys.count > 0).map(|(keys, cause, fix)| {
            format!("left out {} keys with {cause}, such as {}: {fix}", keys.count, keys.listing())
        })
    }
}
