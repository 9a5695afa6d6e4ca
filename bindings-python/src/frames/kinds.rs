//! A column of events' names as the loader's numbers for them, with few lookups of their text.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StringViewArray};
use arrow_data::MAX_INLINE_VIEW_LEN;
use daybits::activity::EventLoader;
use daybits::memory::{collect, with_capacity};
use foldhash::HashMap;

use super::cells::codes_of;
use super::texts::TextColumn;
use crate::error::Result;

/// One name has many views only if they are padded with junk.
const MOST_VIEWS: usize = 4096;

#[derive(Default)]
pub struct KindReader {
    /// A view that holds its whole text stands for it.
    short_views: HashMap<u128, u32>,
    /// The latest dictionary, and the kind of each of its values that has been used.
    dictionary: Option<(ArrayRef, Vec<Option<u32>>)>,
}

impl KindReader {
    /// Each row's kind, if the column is text with no empty cell.
    pub fn read(&mut self, names: &ArrayRef, events: &mut EventLoader) -> Result<Option<Vec<u32>>> {
        if let Some(coded) = names.as_any_dictionary_opt() {
            let (codes, nulls) = codes_of(names, &[]);
            return if nulls.is_empty() {
                self.of_codes(codes, coded.values(), events)
            } else {
                Ok(None)
            };
        }
        let Some(texts) = TextColumn::of(names) else { return Ok(None) };
        if !texts.gaps()?.is_empty() {
            return Ok(None);
        }
        if let TextColumn::Views(views) = &texts {
            return self.of_views(views, events).map(Some);
        }
        let mut kinds = with_capacity(texts.len())?;
        for row in 0..texts.len() {
            kinds.push(events.kind_of(texts.text(row))?);
        }
        Ok(Some(kinds))
    }

    fn of_views(&mut self, names: &StringViewArray, events: &mut EventLoader) -> Result<Vec<u32>> {
        let mut kinds = with_capacity(names.len())?;
        for (row, &view) in names.views().iter().enumerate() {
            let is_short = view as u32 <= MAX_INLINE_VIEW_LEN;
            if is_short && let Some(&kind) = self.short_views.get(&view) {
                kinds.push(kind);
                continue;
            }
            let kind = events.kind_of(names.value(row))?;
            if is_short && self.short_views.len() < MOST_VIEWS {
                self.short_views.insert(view, kind);
            }
            kinds.push(kind);
        }
        Ok(kinds)
    }

    fn of_codes(
        &mut self,
        mut codes: Vec<u32>,
        values: &ArrayRef,
        events: &mut EventLoader,
    ) -> Result<Option<Vec<u32>>> {
        let Some(names) = TextColumn::of(values) else { return Ok(None) };
        let known = match self.dictionary.take().filter(|(old, _)| Arc::ptr_eq(old, values)) {
            Some((_, known)) => known,
            None => collect(std::iter::repeat_n(None, values.len()))?,
        };
        let (_, known) = self.dictionary.insert((Arc::clone(values), known));
        for cell in &mut codes {
            let code = *cell as usize;
            *cell = match known[code] {
                Some(kind) => kind,
                None if values.is_null(code) || names.text(code).is_empty() => return Ok(None),
                None => *known[code].insert(events.kind_of(names.text(code))?),
            };
        }
        Ok(Some(codes))
    }
}
