//! Tables in and out through Arrow's C interface. No row becomes a Python object.

mod clock;
mod dates;
mod export;
mod from_numpy;
mod ids;
mod stream;
mod text_dates;

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, cast::AsArray};
use daybits::host::{Load, collect};
use daybits::{Date, ErrorKind, EventLoader, Id};
pub use export::{event_stream, table_stream};
use pyo3::prelude::*;
pub use stream::ArrowStream;

use self::clock::Clock;
use self::dates::DateReader;
use self::from_numpy::NumpyColumn;
use crate::classes::Population;
use crate::convert::{Keywords, Object};
use crate::error::{Result, refuse};
use crate::exceptions::Pace;
use crate::value::read_call;

/// A slice's ids and dates stay in the cache between their steps.
const SLICE_ROWS: usize = 4096;

/// Builds an Activity from a table's column of ids and its column of dates.
#[pyclass(module = "daybits._native")]
pub struct FrameLoader {
    load: Load,
    events: Option<EventLoader>,
    names: [String; 2],
    dates: DateReader,
    /// The latest dictionary of ids, and the offset of each of its values that has been used.
    dictionary: Option<(ArrayRef, Vec<u32>)>,
    rows: usize,
    pace: Pace,
}

#[pymethods]
impl FrameLoader {
    #[new]
    #[pyo3(signature = (names, time_zone, day_starts_at, step, /, **options))]
    fn new(
        names: [String; 2],
        time_zone: Option<Py<PyAny>>,
        day_starts_at: u8,
        step: Py<PyAny>,
        options: Option<&Keywords>,
    ) -> Result<Self> {
        let load = read_call(None, options, Load::read)?;
        Ok(Self {
            events: Some(EventLoader::new(&load.options)?.mapping_if_needed()),
            load,
            names,
            dates: DateReader::new(Clock::new(time_zone, day_starts_at)),
            dictionary: None,
            rows: 0,
            pace: Pace::new(step),
        })
    }

    /// Reads a stream to its end. `uid` and `date` are the places of the two columns.
    fn add_stream(
        &mut self,
        py: Python,
        stream: &mut ArrowStream,
        uid: usize,
        date: usize,
    ) -> Result<()> {
        py.detach(|| {
            while let Some(batch) = stream.next_batch()? {
                self.add(batch.column(uid), batch.column(date))?;
            }
            Ok(())
        })
    }

    fn add_columns(&mut self, uids: &Object, dates: &Object) -> Result<()> {
        let py = uids.py();
        let NumpyColumn(uids) = uids.extract()?;
        let NumpyColumn(dates) = dates.extract()?;
        py.detach(|| self.add(&uids, &dates))
    }

    fn finish(&mut self, py: Python) -> Result<Population> {
        self.dates.clock.check_hours_were_given()?;
        let events = self.events.take().ok_or_else(finished)?;
        Ok(Population(self.load.finish(py.detach(|| events.finish())?)?))
    }
}

fn finished() -> crate::error::Failure {
    refuse(ErrorKind::Invalid, "this loader has finished".into())
}

impl FrameLoader {
    fn add(&mut self, uids: &ArrayRef, dates: &ArrayRef) -> Result<()> {
        let Some(coded) = uids.as_any_dictionary_opt() else {
            return self.in_slices(uids, dates, Self::add_plain);
        };
        let values = ids::as_text_if_uuids(coded.values())?;
        let mut gaps = Vec::new();
        let found = ids::read(&values, &mut gaps)?;
        let mut found = found.into_iter();
        let is_gap = |code| gaps.binary_search(&code).is_ok();
        let dictionary =
            (0..values.len()).map(|code| if is_gap(code) { None } else { found.next() });
        let dictionary = collect(dictionary.map(|id| id.unwrap_or(Id::Text(""))))?;

        let is_same = |(old, _): &(ArrayRef, _)| old.to_data().ptr_eq(&coded.values().to_data());
        let mut offsets =
            self.dictionary.take().filter(is_same).map_or(Vec::new(), |known| known.1);
        self.in_slices(uids, dates, |loader, uids, dates| {
            let (codes, empty_rows) = codes_of(uids, is_gap);
            let dates = loader.dates_beside(dates, &empty_rows)?;
            let events = loader.events.as_mut().ok_or_else(finished)?;
            // Integers need no lookup, and may serve as offsets.
            if codes.first().is_some_and(|&code| matches!(dictionary[code as usize], Id::Int(_))) {
                return Ok(events.add(codes.iter().map(|&code| dictionary[code as usize]), dates)?);
            }
            Ok(events.add_coded(&dictionary, &mut offsets, &codes, &dates)?)
        })?;
        self.dictionary = Some((Arc::clone(coded.values()), offsets));
        Ok(())
    }

    fn in_slices(
        &mut self,
        uids: &ArrayRef,
        dates: &ArrayRef,
        mut add: impl FnMut(&mut Self, &ArrayRef, &ArrayRef) -> Result<()>,
    ) -> Result<()> {
        for start in (0..uids.len()).step_by(SLICE_ROWS) {
            let len = SLICE_ROWS.min(uids.len() - start);
            add(self, &uids.slice(start, len), &dates.slice(start, len))?;
            self.rows += len;
            self.pace.advance(len)?;
        }
        Ok(())
    }

    fn add_plain(&mut self, uids: &ArrayRef, dates: &ArrayRef) -> Result<()> {
        // The commonest column goes in as it is.
        if let Some(numbers) = ids::whole_i64(uids) {
            let dates = self.dates_beside(dates, &[])?;
            return Ok(self.events.as_mut().ok_or_else(finished)?.add(numbers, dates)?);
        }
        let uids = ids::as_text_if_uuids(uids)?;
        let mut empty_rows = Vec::new();
        let ids = ids::read(&uids, &mut empty_rows)?;
        let dates = self.dates_beside(dates, &empty_rows)?;
        Ok(self.events.as_mut().ok_or_else(finished)?.add(ids, dates)?)
    }

    /// The dates of a slice, which must lack one in just the rows that lack an id.
    fn dates_beside(&mut self, dates: &ArrayRef, without_id: &[usize]) -> Result<Vec<Date>> {
        let mut without_date = Vec::new();
        let dates = self.dates.read(dates, &mut without_date)?;
        for (name, lacking, others) in [
            (&self.names[0], without_id, &without_date[..]),
            (&self.names[1], &without_date, without_id),
        ] {
            if let Some(row) = lacking.iter().find(|row| others.binary_search(row).is_err()) {
                let message =
                    format!("some rows lack a '{name}', first row {}: drop them", self.rows + row);
                return Err(refuse(ErrorKind::Invalid, message));
            }
        }
        Ok(dates)
    }
}

/// A dictionary column's codes, and the rows that are null or whose value `is_gap`.
fn codes_of(column: &ArrayRef, is_gap: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<usize>) {
    let coded = column.as_any_dictionary();
    if coded.values().is_empty() {
        return (Vec::new(), (0..column.len()).collect());
    }
    let nulls = coded.keys().nulls();
    let mut codes = Vec::with_capacity(column.len());
    let mut gaps = Vec::new();
    for (row, code) in coded.normalized_keys().into_iter().enumerate() {
        match nulls.is_some_and(|nulls| nulls.is_null(row)) || is_gap(code) {
            true => gaps.push(row),
            false => codes.push(code as u32),
        }
    }
    (codes, gaps)
}

/// Reads each cell that has a value. The rows of the others are added to `gaps`.
#[inline(always)]
fn read_cells<C, T>(
    cells: impl ExactSizeIterator<Item = Option<C>>,
    gaps: &mut Vec<usize>,
    mut read: impl FnMut(C) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut values = daybits::host::with_capacity(cells.len())?;
    for (row, cell) in cells.enumerate() {
        match cell.map_or(Ok(None), &mut read)? {
            Some(value) => values.push(value),
            None => daybits::host::push(gaps, row)?,
        }
    }
    Ok(values)
}
