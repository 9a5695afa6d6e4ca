//! Names that lack a year, have an event, or are serialised.

use std::borrow::Cow;

use super::{KeyPattern, Serializer};
use crate::error::{Quoted, Result, ensure};
use crate::host::options;

options! {
    /// What the names leave out, or are wrapped in. Start from the default, and set fields.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
    #[non_exhaustive]
    pub struct KeyNaming {
        /// The year of names that have none, such as `sign:{uid}:{MM}`.
        pub year: Option<i32>,
        /// What stands for `{event}`. Without it, the pattern is of every event.
        pub event: Option<String>,
        /// How each name was turned into bytes, if not as plain UTF-8.
        pub serializer: Option<Serializer>,
        /// The ids are text or large, so a load that is given no `IdMap` makes its own.
        pub map_ids: bool,
    }
}

impl KeyPattern {
    /// The same pattern with no serializer. Serialised names are no text, so calls that give text
    /// refuse them: ask this instead, and pass each name to [`stored_name`](Self::stored_name).
    pub fn text_names(&self) -> Self {
        Self { naming: KeyNaming { serializer: None, ..self.naming.clone() }, ..self.clone() }
    }

    /// The bytes that Redis has for a name.
    ///
    /// # Errors
    /// `Limit` for a name that is too long for the serializer.
    pub fn stored_name(&self, name: &str) -> Result<Vec<u8>> {
        self.naming.serializer.map_or_else(|| Ok(name.into()), |serializer| serializer.wrap(name))
    }

    /// The text of a stored name, unless the serializer did not write it.
    #[inline]
    pub(crate) fn text_of<'a>(&self, key: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        self.naming.serializer.map_or(Some(key.into()), |serializer| serializer.unwrap(key))
    }

    pub(crate) fn check_one_event(&self) -> Result<()> {
        ensure!(
            !self.has_any_event(),
            Invalid,
            "{} is of every event: give the KeyPattern one, or load them all with by_event",
            Quoted(&self.text)
        );
        Ok(())
    }

    /// Refuses a pattern that gives no whole names as text.
    pub(crate) fn check_text_names(&self) -> Result<()> {
        self.check_one_event()?;
        ensure!(
            self.naming.serializer.is_none(),
            Invalid,
            "serialised names are bytes, and this gives text: write with CheckIns, or in Rust ask text_names()"
        );
        Ok(())
    }
}
