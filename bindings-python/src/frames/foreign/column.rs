//! A batch's column, whose rows are checked as they are taken, and so while they are in the cache.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowDictionaryKeyType, Decimal128Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, Date32Array, DictionaryArray, NullArray, PrimitiveArray,
    downcast_integer_array, make_array,
};
use arrow_buffer::{ArrowNativeType, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::DataType;
use daybits::memory::{check_room, collect, with_capacity};

use super::c_interface::CArray;
use super::texts::{Offsets, Texts, Views};
use super::{Kind, malformed};
use crate::error::Result;
use crate::frames::clock::invalid;

pub struct Column {
    len: usize,
    /// The rows that are null in the column, or as a whole.
    nulls: Option<NullBuffer>,
    layout: Layout,
}

enum Layout {
    /// There is nothing left to check.
    Sound(ArrayRef),
    Text(Box<dyn Texts>),
    /// The `dictionary` is all the values, unless one has a flaw. Only a row that uses it is refused.
    Coded {
        codes: ArrayRef,
        values: Box<Column>,
        dictionary: Option<ArrayRef>,
    },
    /// The ends count from `first` rows before the column's own first.
    Runs {
        first: usize,
        ends: Vec<usize>,
        values: Box<Column>,
    },
}

impl From<ArrayRef> for Column {
    fn from(array: ArrayRef) -> Self {
        Self { len: array.len(), nulls: None, layout: Layout::Sound(array) }
    }
}

impl Column {
    /// `null_rows` are the nulls of the struct that holds the column.
    pub fn import(array: &CArray, kind: &Kind, null_rows: Option<&NullBuffer>) -> Result<Self> {
        if array.has_dictionary() != matches!(kind, Kind::Coded { .. }) {
            return Err(malformed("a batch is not of the type that its stream declares"));
        }
        let own_nulls = match kind {
            Kind::Null | Kind::Runs { .. } => None,
            _ => array.nulls()?,
        };
        let nulls = NullBuffer::union(own_nulls.as_ref(), null_rows);
        let fixed = |data_type: &DataType| {
            fixed_array(data_type, array.fixed(width_of(data_type))?, nulls.clone())
        };
        let layout = match kind {
            Kind::Null => Layout::Sound(Arc::new(NullArray::new(array.len))),
            Kind::Fixed(data_type) => Layout::Sound(fixed(data_type)?),
            Kind::Unsigned128 => Layout::Sound(below_sign(fixed(&DataType::Decimal128(38, 0))?)?),
            Kind::Days64 => Layout::Sound(narrow_days(&fixed(&DataType::Int64)?)?),
            Kind::Text => Layout::Text(Box::new(Offsets::<i32>(array.offsets_and_bytes()?))),
            Kind::LargeText => Layout::Text(Box::new(Offsets::<i64>(array.offsets_and_bytes()?))),
            Kind::TextViews => Layout::Text(Box::new(Views(array.views_and_bytes()?))),
            Kind::Coded { codes, values } => {
                let values = Box::new(Self::import(&array.dictionary()?, values, None)?);
                let dictionary = values.slice(0, values.len).ok();
                Layout::Coded { codes: fixed(codes)?, values, dictionary }
            }
            Kind::Runs { ends, values } => {
                let values = Box::new(Self::import(&array.child(1)?, values, None)?);
                let ends = run_ends(&array.child(0)?, ends)?;
                if ends.len() > values.len || *ends.last().unwrap_or(&0) < array.first + array.len {
                    return Err(malformed("its runs end before its rows do"));
                }
                Layout::Runs { first: array.first, ends, values }
            }
        };
        Ok(Self { len: array.len, nulls, layout })
    }

    /// Integers as the codes of these values, which are sound.
    pub fn coded(&self, values: &ArrayRef) -> Result<Self> {
        let Layout::Sound(codes) = &self.layout else { return Err(stray_code()) };
        let (codes, dictionary) = (Arc::clone(codes), Some(Arc::clone(values)));
        let values = Box::new(Arc::clone(values).into());
        let layout = Layout::Coded { codes, values, dictionary };
        Ok(Self { len: self.len, nulls: self.nulls.clone(), layout })
    }

    pub fn is_text(&self) -> bool {
        matches!(self.layout, Layout::Text(_))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The values that every slice of the column shares, if its slices are dictionary arrays.
    pub fn dictionary(&self) -> Option<&ArrayRef> {
        match &self.layout {
            Layout::Sound(array) => array.as_any_dictionary_opt().map(|coded| coded.values()),
            Layout::Coded { dictionary, .. } => dictionary.as_ref(),
            Layout::Text(_) | Layout::Runs { .. } => None,
        }
    }

    /// These rows as a sound array.
    pub fn slice(&self, start: usize, len: usize) -> Result<ArrayRef> {
        let borrowed = match &self.layout {
            Layout::Sound(array) => Some(array.slice(start, len)),
            Layout::Text(texts) => {
                texts.borrow(start, len, self.nulls.as_ref().map(|nulls| nulls.slice(start, len)))
            }
            Layout::Coded { codes, dictionary: Some(values), .. } => {
                let codes = codes.as_ref();
                downcast_integer_array! {
                    codes => Some(coded_array(codes.slice(start, len), values)?),
                    _ => None,
                }
            }
            Layout::Coded { .. } | Layout::Runs { .. } => None,
        };
        borrowed.map_or_else(|| self.gather(collect((start..start + len).map(Some))?), Ok)
    }

    /// Copies the cells of these rows, checking each. `None` stands for a null.
    fn gather(&self, mut rows: Vec<Option<usize>>) -> Result<ArrayRef> {
        // What lies under a null may be anything, and is never read.
        if let Some(nulls) = &self.nulls {
            rows.iter_mut().for_each(|row| *row = row.filter(|&row| nulls.is_valid(row)));
        }
        match &self.layout {
            Layout::Sound(array) => gather_fixed(array, &rows),
            Layout::Text(texts) => gather_texts(texts.as_ref(), &rows),
            Layout::Coded { codes, values, .. } => {
                for row in rows.iter_mut().flatten() {
                    let code = index_at(codes, *row).filter(|&code| code < values.len);
                    *row = code.ok_or_else(stray_code)?;
                }
                values.gather(rows)
            }
            Layout::Runs { first, ends, values } => {
                for row in rows.iter_mut().flatten() {
                    *row = ends.partition_point(|&end| end <= first + *row);
                }
                values.gather(rows)
            }
        }
    }
}

/// The only type of fixed width that is not primitive here is a UUID's.
fn width_of(data_type: &DataType) -> usize {
    data_type.primitive_width().unwrap_or(size_of::<uuid::Bytes>())
}

fn fixed_array(data_type: &DataType, cells: Buffer, nulls: Option<NullBuffer>) -> Result<ArrayRef> {
    let data = ArrayData::builder(data_type.clone()).len(cells.len() / width_of(data_type));
    let data = data.add_buffer(cells).nulls(nulls).align_buffers(true);
    Ok(make_array(data.build().map_err(malformed)?))
}

/// Arrow has no unsigned 128 bits, and the upper half of them would pass for negative numbers.
fn below_sign(numbers: ArrayRef) -> Result<ArrayRef> {
    match numbers.as_primitive::<Decimal128Type>().iter().flatten().find(|&number| number < 0) {
        Some(number) => Err(invalid(format!(
            "{} is too large an integer: cast the column to text",
            number.cast_unsigned()
        ))),
        None => Ok(numbers),
    }
}

/// A day that does not fit stays far outside the calendar, and is refused as a date.
fn narrow_days(days: &ArrayRef) -> Result<ArrayRef> {
    let wide = days.as_primitive::<Int64Type>().values().iter();
    let narrow = collect(wide.map(|&day| day.clamp(i32::MIN.into(), i32::MAX.into()) as i32))?;
    Ok(Arc::new(Date32Array::new(narrow.into(), days.nulls().cloned())))
}

fn run_ends(array: &CArray, data_type: &DataType) -> Result<Vec<usize>> {
    let ends = fixed_array(data_type, array.fixed(width_of(data_type))?, None)?;
    let ends = collect((0..array.len).map(|run| index_at(&ends, run).unwrap_or(0)))?;
    let are_rising = ends.first() != Some(&0) && ends.is_sorted_by(|end, next| end < next);
    match are_rising && array.nulls()?.is_none() {
        true => Ok(ends),
        false => Err(malformed("the ends of its runs do not rise")),
    }
}

/// `None` for a negative integer.
fn index_at(integers: &ArrayRef, row: usize) -> Option<usize> {
    let integers = integers.as_ref();
    downcast_integer_array! {
        integers => integers.value(row).to_usize(),
        _ => None,
    }
}

#[allow(unsafe_code)]
fn coded_array<K: ArrowDictionaryKeyType>(
    codes: PrimitiveArray<K>,
    values: &ArrayRef,
) -> Result<ArrayRef> {
    // A dictionary may have more values than its type of code can count, so they are compared wide.
    let (zero, limit) = (K::Native::default(), K::Native::from_usize(values.len()));
    let is_known = |code: K::Native| code.as_usize() < values.len();
    // The quick check vectorises, but cannot excuse what lies under a null.
    let passes_quickly = limit.is_some_and(|limit| {
        codes.values().iter().fold(true, |passes, &code| passes & (zero <= code) & (code < limit))
    });
    if !passes_quickly && !codes.iter().flatten().all(is_known) {
        return Err(stray_code());
    }
    // SAFETY: every code that is not null is a place among the values.
    Ok(Arc::new(unsafe { DictionaryArray::new_unchecked(codes, Arc::clone(values)) }))
}

fn stray_code() -> crate::error::Failure {
    malformed("the code is not in its dictionary")
}

fn gather_fixed(array: &ArrayRef, rows: &[Option<usize>]) -> Result<ArrayRef> {
    if array.data_type().is_null() {
        return Ok(Arc::new(NullArray::new(rows.len())));
    }
    let (data, width) = (array.to_data(), width_of(array.data_type()));
    let cells = &data.buffers()[0][data.offset() * width..];
    let mut copy = with_capacity::<u8>(rows.len() * width)?;
    for row in rows {
        match row {
            Some(row) => copy.extend_from_slice(&cells[row * width..][..width]),
            None => copy.resize(copy.len() + width, 0),
        }
    }
    let nulls = rows.iter().map(Option::is_some).collect();
    fixed_array(array.data_type(), copy.into(), Some(nulls))
}

fn gather_texts(texts: &dyn Texts, rows: &[Option<usize>]) -> Result<ArrayRef> {
    let lengths = rows.iter().flatten().filter_map(|&row| texts.bytes(row)).map(<[u8]>::len);
    let size = lengths.fold(0, usize::saturating_add);
    check_room(size.saturating_add(rows.len() * size_of::<i64>()))?;
    let mut copy = LargeStringBuilder::with_capacity(rows.len(), size);
    for row in rows {
        copy.append_option(row.map(|row| texts.text(row)).transpose()?);
    }
    Ok(Arc::new(copy.finish()))
}
