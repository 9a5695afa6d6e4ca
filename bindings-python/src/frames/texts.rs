//! A column of text, read with no list of its cells.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeStringArray, StringArray, StringViewArray};
use daybits::memory::collect;

use crate::error::Result;

#[derive(Clone)]
pub enum TextColumn {
    Small(StringArray),
    Large(LargeStringArray),
    Views(StringViewArray),
}

impl TextColumn {
    pub fn of(column: &ArrayRef) -> Option<Self> {
        let small = || column.as_string_opt().cloned().map(Self::Small);
        let large = || column.as_string_opt().cloned().map(Self::Large);
        column.as_string_view_opt().cloned().map(Self::Views).or_else(small).or_else(large)
    }

    fn array(&self) -> &dyn Array {
        match self {
            Self::Small(texts) => texts,
            Self::Large(texts) => texts,
            Self::Views(texts) => texts,
        }
    }

    pub fn len(&self) -> usize {
        self.array().len()
    }

    #[inline(always)]
    pub fn text(&self, row: usize) -> &str {
        match self {
            Self::Small(texts) => texts.value(row),
            Self::Large(texts) => texts.value(row),
            Self::Views(texts) => texts.value(row),
        }
    }

    /// The rows that are null or empty.
    pub fn gaps(&self) -> Result<Vec<usize>> {
        let has_empty_text = match self {
            Self::Small(texts) => texts.offsets().lengths().any(|len| len == 0),
            Self::Large(texts) => texts.offsets().lengths().any(|len| len == 0),
            Self::Views(texts) => texts.lengths().any(|len| len == 0),
        };
        if !has_empty_text && self.array().null_count() == 0 {
            return Ok(Vec::new());
        }
        let is_gap = |&row: &usize| self.array().is_null(row) || self.text(row).is_empty();
        Ok(collect((0..self.len()).filter(is_gap))?)
    }
}
