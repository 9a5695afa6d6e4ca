//! From a table's batches to the core's loader, a slice of rows at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use daybits::activity::EventLoader;
use daybits::ids::Id;
use daybits::{Date, memory};
use daybits_shared::Load;
use pyo3::prelude::*;

use super::blame::{Rows, in_column};
use super::cells::codes_of;
use super::clock::{Clock, invalid};
use super::dates::DateReader;
use super::foreign::Column;
use super::from_numpy::NumpyColumn;
use super::ids::{self, Dictionary};
use super::kinds::KindReader;
use super::stream::ArrowStream;
use super::texts::TextColumn;
use crate::classes::Activity;
use crate::convert::Keywords;
use crate::error::{Failure, Result};
use crate::exceptions::Pace;
use crate::threads::threads;
use crate::value::read_options;

/// A slice's ids and dates stay in the cache between their steps.
const SLICE_ROWS: usize = 4096;
/// A slice of text ids is this long where threads are to share it.
const SHARED_ROWS: usize = 1 << 16;
/// The columns, in the order that they are given. Only `by_event` has the last.
const UID: usize = 0;
const DATE: usize = 1;
const EVENT: usize = 2;

#[pyclass(module = "daybits._native")]
pub struct FrameLoader {
    load: Load,
    events: Option<EventLoader>,
    names: Vec<String>,
    dates: DateReader,
    kinds: KindReader,
    dictionary: Option<TextIds>,
    /// For each column that comes as bare codes, their values.
    categories: [Option<ArrayRef>; 3],
    threads: usize,
    rows: usize,
    pace: Pace,
}

/// The latest dictionary of text ids.
struct TextIds {
    source: ArrayRef,
    texts: TextColumn,
    gaps: Vec<usize>,
    /// The offset of each value that has been used.
    offsets: Vec<u32>,
}

impl TextIds {
    fn of(source: &ArrayRef) -> Result<Option<Self>> {
        let Some(texts) = TextColumn::of(&ids::as_text_if_uuids(source)?) else { return Ok(None) };
        Ok(Some(Self {
            source: Arc::clone(source),
            gaps: texts.gaps()?,
            texts,
            offsets: Vec::new(),
        }))
    }
}

#[pymethods]
impl FrameLoader {
    #[new]
    #[pyo3(signature = (names, time_zone, day_starts_at, step, /, **options))]
    fn new(
        names: Vec<String>,
        time_zone: Option<Py<PyAny>>,
        day_starts_at: u8,
        step: Py<PyAny>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let load = read_options(options, Load::read)?;
        let threads = threads();
        Ok(Self {
            events: Some(
                EventLoader::new(&load.options)?.mapping_if_needed().with_threads(threads),
            ),
            load,
            names,
            dates: DateReader::new(Clock::new(time_zone, day_starts_at)),
            kinds: KindReader::default(),
            dictionary: None,
            categories: Default::default(),
            threads,
            rows: 0,
            pace: Pace::new(step),
        })
    }

    /// Has a column of later streams read as codes, whose values are this stream's only batch.
    fn set_categories(&mut self, column: usize, stream: &mut ArrowStream) -> Result<()> {
        let categories =
            self.categories.get_mut(column).ok_or_else(|| invalid("no such column"))?;
        stream.read(&[0], &self.names[column..], |values| {
            match categories.replace(values[0].slice(0, values[0].len())?) {
                Some(_) => Err(invalid("the categories must come in one batch")),
                None => Ok(()),
            }
        })
    }

    /// Reads the columns at these places, to the stream's end.
    fn add_stream(
        &mut self,
        py: Python,
        stream: &mut ArrowStream,
        places: Vec<usize>,
    ) -> Result<()> {
        let names = self.names.clone();
        let add = |mut columns: Vec<Column>| {
            for (column, categories) in columns.iter_mut().zip(&self.categories) {
                if let Some(values) = categories {
                    *column = column.coded(values)?;
                }
            }
            self.add(&columns)
        };
        py.detach(|| stream.read(&places, &names, add))
    }

    fn add_columns(&mut self, py: Python, columns: Vec<NumpyColumn>) -> Result<()> {
        py.detach(|| self.add(&Vec::from_iter(columns.into_iter().map(|column| column.0.into()))))
    }

    /// Each event's activity, or else the only one under no name.
    fn finish(&mut self, py: Python) -> Result<Vec<(String, Activity)>> {
        self.dates.clock.check_hours_were_given()?;
        let events = self.events.take().ok_or_else(finished)?;
        let all = match self.names.get(EVENT) {
            Some(_) => py.detach(|| events.finish_by_event())?,
            None => vec![(String::new(), py.detach(|| events.finish())?)],
        };
        Ok(self
            .load
            .finish_each(all)?
            .into_iter()
            .map(|(name, one)| (name, Activity(one)))
            .collect())
    }
}

fn finished() -> Failure {
    invalid("this loader has finished")
}

/// Checks two slices of text at once. One with a flaw, or no thread to check it, is left to the caller.
fn two_slices(column: &Column, start: usize, len: usize) -> [Option<ArrayRef>; 2] {
    if memory::threads_that_fit(2) < 2 {
        return [None, None];
    }
    std::thread::scope(|scope| {
        let second = || column.slice(start + len, len).ok();
        let helper = std::thread::Builder::new().spawn_scoped(scope, second);
        let first = column.slice(start, len).ok();
        [first, helper.ok().and_then(|helper| helper.join().ok()?)]
    })
}

impl FrameLoader {
    fn add(&mut self, columns: &[Column]) -> Result<()> {
        let Some(coded) = columns[UID].dictionary() else {
            return self.in_slices(columns, Self::add_plain);
        };
        let is_same = |old: &TextIds| old.source.to_data().ptr_eq(&coded.to_data());
        let known = self.dictionary.take().filter(is_same);
        let known = known.map_or_else(|| TextIds::of(coded), |known| Ok(Some(known)))?;
        let Some(mut dictionary) = known else { return self.add_coded_numbers(columns, coded) };
        let TextIds { texts, gaps, offsets, .. } = &mut dictionary;
        self.in_slices(columns, |loader, columns| {
            let (codes, empty_rows) = codes_of(&columns[UID], gaps);
            let dates = loader.dates_beside(columns, &empty_rows)?;
            let kinds = loader.kinds_beside(columns, &empty_rows)?;
            let values = (texts.len(), |code| Id::Text(texts.text(code)));
            Ok(loader.open()?.add_coded_with(values, offsets, &codes, &dates, kinds.as_deref())?)
        })?;
        self.dictionary = Some(dictionary);
        Ok(())
    }

    /// Integers need no lookup, and may serve as offsets.
    fn add_coded_numbers(&mut self, columns: &[Column], values: &ArrayRef) -> Result<()> {
        let dictionary =
            Dictionary::read(values).map_err(|why| in_column(&self.names[UID], why))?;
        self.in_slices(columns, |loader, columns| {
            let (codes, empty_rows) = codes_of(&columns[UID], &dictionary.gaps);
            let uids = codes.iter().map(|&code| dictionary.ids[code as usize]);
            loader.add_ids(uids, &empty_rows, columns)
        })
    }

    fn in_slices(
        &mut self,
        columns: &[Column],
        mut add: impl FnMut(&mut Self, &[ArrayRef]) -> Result<()>,
    ) -> Result<()> {
        let rows = columns[UID].len();
        let is_shared = rows > SLICE_ROWS
            && columns[UID].is_text()
            && memory::threads_that_fit(self.threads) > 1;
        let slice_rows = if is_shared { SHARED_ROWS } else { SLICE_ROWS };
        let mut next_uids = None;
        for start in (0..rows).step_by(slice_rows) {
            let len = slice_rows.min(rows - start);
            let mut uids = next_uids.take();
            if is_shared && uids.is_none() && start + 2 * len <= rows {
                [uids, next_uids] = two_slices(&columns[UID], start, len);
            }
            let slices = columns.iter().enumerate().map(|(place, column)| {
                let slice = |rows: Range<usize>| column.slice(start + rows.start, rows.len());
                let checked = uids.take_if(|_| place == UID).map_or_else(|| slice(0..len), Ok);
                checked.map_err(|why| self.rows_of(place, len).blame(why, slice))
            });
            let slices = slices.collect::<Result<Vec<_>>>()?;
            add(self, &slices)?;
            self.rows += len;
            self.pace.advance(len)?;
        }
        Ok(())
    }

    fn add_plain(&mut self, columns: &[ArrayRef]) -> Result<()> {
        // The commonest column goes in as it is.
        if let Some(numbers) = ids::whole_i64(&columns[UID]) {
            return self.add_ids(numbers.iter(), &[], columns);
        }
        let uids = ids::as_text_if_uuids(&columns[UID])?;
        if let Some(texts) = TextColumn::of(&uids)
            && texts.gaps()?.is_empty()
        {
            return self.add_ids((0..texts.len()).map(|row| texts.text(row)), &[], columns);
        }
        let mut empty_rows = Vec::new();
        let uids = self.read_ids(UID, &uids, &mut empty_rows)?;
        self.add_ids(uids.into_iter(), &empty_rows, columns)
    }

    fn add_ids<'i>(
        &mut self,
        uids: impl ExactSizeIterator<Item: Into<Id<'i>>>,
        empty_rows: &[usize],
        columns: &[ArrayRef],
    ) -> Result<()> {
        let dates = self.dates_beside(columns, empty_rows)?;
        match self.kinds_beside(columns, empty_rows)? {
            Some(kinds) => Ok(self.open()?.add_kinds(uids, &dates, &kinds)?),
            None => Ok(self.open()?.add(uids, dates)?),
        }
    }

    /// `None` if the events have no names.
    fn kinds_beside(
        &mut self,
        columns: &[ArrayRef],
        without_id: &[usize],
    ) -> Result<Option<Vec<u32>>> {
        let Some(names) = columns.get(EVENT) else { return Ok(None) };
        let events = self.events.as_mut().ok_or_else(finished)?;
        if without_id.is_empty()
            && let Some(kinds) = self.kinds.read(names, events)?
        {
            return Ok(Some(kinds));
        }
        let mut without_name = Vec::new();
        let names = self.read_ids(EVENT, names, &mut without_name)?;
        self.check_gaps(without_id, EVENT, &without_name)?;
        let events = self.open()?;
        let kinds: daybits::Result<_> =
            names.into_iter().map(|name| events.kind_of(name)).collect();
        Ok(Some(kinds?))
    }

    fn read_ids<'a>(
        &self,
        place: usize,
        column: &'a ArrayRef,
        gaps: &mut Vec<usize>,
    ) -> Result<Vec<Id<'a>>> {
        ids::read(column, gaps).map_err(|why| {
            self.rows_of(place, column.len()).blame(why, |rows| {
                ids::read(&column.slice(rows.start, rows.len()), &mut Vec::new()).map(drop)
            })
        })
    }

    fn dates_beside(&mut self, columns: &[ArrayRef], without_id: &[usize]) -> Result<Vec<Date>> {
        let mut without_date = Vec::new();
        let column = &columns[DATE];
        let dates = self.dates.read(column, &mut without_date).map_err(|why| {
            self.rows_of(DATE, column.len()).blame(why, |rows| {
                self.dates.read(&column.slice(rows.start, rows.len()), &mut Vec::new())
            })
        })?;
        self.check_gaps(without_id, DATE, &without_date).map(|()| dates)
    }

    /// A column must be empty in just the rows that lack an id.
    fn check_gaps(&self, without_id: &[usize], column: usize, gaps: &[usize]) -> Result<()> {
        for (column, lacking, others) in [(UID, without_id, gaps), (column, gaps, without_id)] {
            if let Some(row) = lacking.iter().find(|row| others.binary_search(row).is_err()) {
                let name = &self.names[column];
                return Err(invalid(format!(
                    "some rows lack a '{name}', first row {}: drop them",
                    self.rows + row
                )));
            }
        }
        Ok(())
    }

    /// The slice that is being added, in one column.
    fn rows_of(&self, place: usize, len: usize) -> Rows {
        Rows { column: self.names[place].clone(), first: self.rows, len }
    }

    fn open(&mut self) -> Result<&mut EventLoader> {
        self.events.as_mut().ok_or_else(finished)
    }
}
