use std::{borrow::Cow, fmt};

use crate::error::{Error, Quoted, Result, error};
use crate::words::canonical_integer;

/// A user's own id. Calls take `impl Into<Id>`, so pass an integer or a `&str`.
///
/// As in a Redis key, `1001` and `"1001"` get the same offset, and `"01001"` is another user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Id<'a> {
    /// An integer; those of up to 64 bits, signed or not, are accepted.
    Int(i128),
    /// Any text, such as a UUID.
    Text(&'a str),
}

impl<'a> Id<'a> {
    /// The id as a key spells it.
    #[inline]
    pub(crate) fn as_text(self) -> Cow<'a, str> {
        match self {
            Self::Int(_) => self.to_string().into(),
            Self::Text(text) => text.into(),
        }
    }

    /// The id as an integer, if it is one or spells one in plain decimal.
    #[inline]
    pub fn as_int(self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(number),
            Self::Text(text) => canonical_integer(text.as_bytes()),
        }
    }

    /// The id's bit in a bitmap whose offsets are ids plus `shift`.
    #[inline]
    pub(crate) fn offset(self, shift: i64) -> Result<u32> {
        self.checked_offset(shift).ok_or_else(|| self.no_offset())
    }

    #[inline]
    pub(crate) fn checked_offset(self, shift: i64) -> Option<u32> {
        self.as_int()?.checked_add(shift.into())?.try_into().ok()
    }

    #[cold]
    fn no_offset(self) -> Error {
        let id = self.to_string();
        error!(
            Range,
            "id {} gives no bit offset from 0 to {}: map such ids with an IdMap",
            Quoted(&id),
            u32::MAX
        )
    }
}

macro_rules! from_integers {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Id<'_> {
            fn from(id: $integer) -> Self {
                Self::Int(id as i128)
            }
        }

        impl From<&$integer> for Id<'_> {
            fn from(id: &$integer) -> Self {
                Self::from(*id)
            }
        }
    )+};
}

from_integers!(i32, u32, i64, u64, usize);

impl<'a> From<&'a str> for Id<'a> {
    fn from(id: &'a str) -> Self {
        Self::Text(id)
    }
}

impl<'a> From<&'a String> for Id<'a> {
    fn from(id: &'a String) -> Self {
        Self::Text(id)
    }
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Text(text) => f.write_str(text),
        }
    }
}
