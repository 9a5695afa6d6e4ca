//! The options of a pattern that no look at the keys can settle.

use crate::words::word_enum;

word_enum! {
    /// One of a pattern's [`Options`](crate::keys::Options) that only the keys' owner can give.
    ///
    /// ```
    /// use daybits::inspect::{Inspector, Need};
    ///
    /// let mut inspector = Inspector::default();
    /// inspector.add(b"sign:1001:05", b"\xc0");
    /// inspector.add(b"sign:1002:05", b"\x80\x01");
    /// let family = &inspector.finish()?[0];
    /// assert_eq!((&family.keys, &family.needs[..]), (&None, &[Need::Year][..]));
    /// assert!(family.notes.iter().any(|note| note == Need::Year.note()));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    #[non_exhaustive]
    pub enum Need("need") {
        /// The names have an id and no date.
        Epoch = "epoch",
        /// The names have a date with no year.
        Year = "year",
        /// A number varies beside the date of keys that are everyone's.
        SegmentSize = "segment_size",
        /// A part of the names varies that is neither the id nor the date.
        Event = "event",
        /// The values do not show whether the first day is bit 0 or bit 1.
        Shift = "shift",
    }
}

impl Need {
    /// The sentence that asks for it among a family's notes.
    pub fn note(self) -> &'static str {
        match self {
            Self::Epoch => {
                "no date was found in the names: if each key is one user's whole history, give a KeyPattern the epoch, the day of bit 0"
            }
            Self::Year => "the names have no year: give a KeyPattern the year",
            Self::SegmentSize => {
                "if the other number is a segment, give a KeyPattern its segment_size; if it names an app or a kind, write one in its place; if it is a user, write {uid}"
            }
            Self::Event => {
                "another part of the names varies: give a KeyPattern one as its event, or load them all with by_event"
            }
            Self::Shift => {
                "unsettled: no value has bit 0, or a bit past its days, so the first day may be bit 0 or bit 1: give a KeyPattern shift=0 or shift=1"
            }
        }
    }
}
