//! Options that are spelled as words in Python, JavaScript and Redis commands.

use crate::error::{Quoted, Result, error};

/// Declares an enum that parses from, and prints as, one lower-case word per variant.
macro_rules! word_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident($what:literal) {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $(#[$meta])*
        $visibility enum $name {
            $($(#[$variant_meta])* #[cfg_attr(feature = "serde", serde(rename = $word))] $variant,)+
        }

        impl $name {
            /// The word that stands for this value in Python and JavaScript.
            pub fn name(self) -> &'static str {
                [$($word),+][self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                Ok([$(Self::$variant),+][$crate::words::position($what, text, &[$($word),+])?])
            }
        }
    };
}

pub(crate) use word_enum;

pub(crate) fn position(what: &str, text: &str, words: &[&str]) -> Result<usize> {
    let matches = |word: &&str| word.eq_ignore_ascii_case(text.trim_ascii());
    words.iter().position(matches).ok_or_else(|| {
        let choices = words.iter().fold(String::new(), |list, word| list + word + ", ");
        error!(Invalid, "{what} must be one of {choices}not {}", Quoted(text))
    })
}

/// Reads decimal text as Redis does: no `+`, no leading zero, no `-0`.
#[inline]
pub(crate) fn canonical_integer(text: &[u8]) -> Option<i128> {
    let (sign, digits) = match text {
        [b'0'] => return Some(0),
        [b'-', b'1'..=b'9', ..] => (-1, &text[1..]),
        [b'1'..=b'9', ..] => (1, text),
        _ => return None,
    };
    Some(sign * i128::from(decimal(digits)?))
}

/// The value of one or more ASCII digits, if it fits in 64 bits.
#[inline]
pub(crate) fn decimal(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |value, byte| {
        let digit = char::from(*byte).to_digit(10)?;
        value.checked_mul(10)?.checked_add(digit.into())
    })
}
