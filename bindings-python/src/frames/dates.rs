//! An Arrow column of any type as dates.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    ArrowTimestampType, Date32Type, Date64Type, Decimal128Type, Float64Type,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType,
    TimestampSecondType,
};
use arrow_array::{Array, ArrayRef, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use daybits::Date;
use daybits::memory::collect;
use pyo3::exceptions::PyTypeError;

use super::cells::{codes_of, read_cells};
use super::clock::{Clock, DAY_SECONDS, invalid};
use super::text_dates::TextDates;
use crate::error::Result;

pub struct DateReader {
    pub clock: Clock,
    texts: TextDates,
    /// The latest dictionary, and each of its values that has been used: a date, or an empty cell.
    dictionary: Option<(ArrayRef, Vec<Option<Option<Date>>>)>,
}

impl DateReader {
    pub fn new(clock: Clock) -> Self {
        Self { clock, texts: TextDates::default(), dictionary: None }
    }

    /// The dates of the rows that have one. The others are added to `gaps`.
    pub fn read(&mut self, array: &ArrayRef, gaps: &mut Vec<usize>) -> Result<Vec<Date>> {
        let dates = self.read_by_type(array, gaps)?;
        // Text and dictionaries answer for each value. The rest is asked last, so that a Unix time
        // is refused as one, and not for its lack of a zone.
        let may_have_zone = matches!(
            array.data_type(),
            DataType::Timestamp(_, Some(_))
                | DataType::Dictionary(..)
                | DataType::Utf8
                | DataType::LargeUtf8
                | DataType::Utf8View
        );
        if !may_have_zone && !dates.is_empty() {
            self.clock.expect_local()?;
        }
        Ok(dates)
    }

    fn read_by_type(&mut self, array: &ArrayRef, gaps: &mut Vec<usize>) -> Result<Vec<Date>> {
        let column = array.as_ref();
        let Self { clock, texts, .. } = self;
        let mut text = |text| texts.read(text, clock);
        downcast_integer_array! {
            column => read_cells(column.iter(), gaps, |number| texts.of_digits(number.into()).map(Some)),
            DataType::Float64 => read_cells(column.as_primitive::<Float64Type>().iter(), gaps, |number| match number.fract() {
                0.0 => texts.of_digits(number as i128).map(Some),
                _ if number.is_nan() => Ok(None),
                _ => Err(invalid(format!("{number} is not a date: for epoch seconds, use pd.to_datetime(column, unit=\"s\", utc=True)"))),
            }),
            DataType::Decimal128(_, 0) => read_cells(column.as_primitive::<Decimal128Type>().iter(), gaps, |number| texts.of_digits(number).map(Some)),
            DataType::Utf8 => read_cells(column.as_string::<i32>().iter(), gaps, &mut text),
            DataType::LargeUtf8 => read_cells(column.as_string::<i64>().iter(), gaps, &mut text),
            DataType::Utf8View => read_cells(column.as_string_view().iter(), gaps, &mut text),
            DataType::Date32 => read_cells(column.as_primitive::<Date32Type>().iter(), gaps, |days| {
                Ok(Some(Date::from_unix_days(days.into())?))
            }),
            DataType::Date64 => read_cells(column.as_primitive::<Date64Type>().iter(), gaps, |time| {
                Ok(Some(Date::from_unix_days(time.div_euclid(DAY_SECONDS * 1000))?))
            }),
            DataType::Timestamp(TimeUnit::Second, _) => times::<TimestampSecondType, 1>(column, clock, gaps),
            DataType::Timestamp(TimeUnit::Millisecond, _) => times::<TimestampMillisecondType, 1000>(column, clock, gaps),
            DataType::Timestamp(TimeUnit::Microsecond, _) => times::<TimestampMicrosecondType, 1_000_000>(column, clock, gaps),
            DataType::Timestamp(TimeUnit::Nanosecond, _) => times::<TimestampNanosecondType, 1_000_000_000>(column, clock, gaps),
            DataType::Dictionary(..) => self.read_coded(array, gaps),
            DataType::Null => read_cells((0..column.len()).map(|_| None), gaps, &mut text),
            other => Err(PyTypeError::new_err(format!("got a column of {other}, but expected dates, timestamps or text")).into()),
        }
    }

    /// Reads each value once, and only if a row has it.
    fn read_coded(&mut self, column: &ArrayRef, gaps: &mut Vec<usize>) -> Result<Vec<Date>> {
        let values = column.as_any_dictionary().values();
        let is_same = |(old, _): &(ArrayRef, _)| Arc::ptr_eq(old, values);
        let mut known = match self.dictionary.take().filter(is_same) {
            Some((_, known)) => known,
            None => collect(std::iter::repeat_n(None, values.len()))?,
        };
        let (codes, nulls) = codes_of(column, &[]);
        let mut codes = codes.into_iter();
        let mut nulls = nulls.into_iter().peekable();
        let cells = (0..column.len())
            .map(|row| nulls.next_if_eq(&row).map_or_else(|| codes.next(), |_| None));
        let dates = read_cells(cells, gaps, |code| {
            if let Some(date) = known[code as usize] {
                return Ok(date);
            }
            let date = self.read(&values.slice(code as usize, 1), &mut Vec::new())?.pop();
            Ok(*known[code as usize].insert(date))
        });
        self.dictionary = Some((Arc::clone(values), known));
        dates
    }
}

fn times<T: ArrowTimestampType, const PER_SECOND: i64>(
    column: &dyn Array,
    clock: &mut Clock,
    gaps: &mut Vec<usize>,
) -> Result<Vec<Date>> {
    let times = column.as_primitive::<T>();
    let Some(zone) = times.timezone() else {
        return read_cells(times.iter(), gaps, |time| {
            clock.of_local(time.div_euclid(PER_SECOND)).map(Some)
        });
    };
    clock.use_columns_zone(zone)?;
    read_cells(times.iter(), gaps, |time| clock.of_instant(time.div_euclid(PER_SECOND)).map(Some))
}
