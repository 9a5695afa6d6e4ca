//! An Arrow column of any type as users' ids.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal32Type, Decimal64Type, Decimal128Type, Float32Type, Float64Type, Int64Type,
};
use arrow_array::{Array, ArrayRef, downcast_integer_array};
use arrow_schema::DataType;
use daybits::ids::Id;
use daybits::memory::{check_room, collect};
use pyo3::exceptions::PyTypeError;
use uuid::Uuid;
use uuid::fmt::Hyphenated;

use super::cells::{codes_of, read_cells};
use crate::error::{Failure, Result};

pub fn whole_i64(column: &ArrayRef) -> Option<&[i64]> {
    let numbers = column.as_primitive_opt::<Int64Type>()?;
    (numbers.null_count() == 0).then(|| &numbers.values()[..])
}

/// A UUID is the same user as its usual text.
pub fn as_text_if_uuids(column: &ArrayRef) -> Result<ArrayRef> {
    let Some(uuids) = column.as_fixed_size_binary_opt().filter(|bytes| bytes.value_length() == 16)
    else {
        return Ok(Arc::clone(column));
    };
    let size = uuids.len() * Hyphenated::LENGTH;
    check_room(2 * size)?;
    let mut texts = LargeStringBuilder::with_capacity(uuids.len(), size);
    let mut buffer = Uuid::encode_buffer();
    for bytes in uuids {
        let uuid = bytes.and_then(|bytes| Uuid::from_slice(bytes).ok());
        texts.append_option(uuid.map(|uuid| &*uuid.hyphenated().encode_lower(&mut buffer)));
    }
    Ok(Arc::new(texts.finish()))
}

/// The id that each code stands for.
pub struct Dictionary<'a> {
    pub ids: Vec<Id<'a>>,
    pub gaps: Vec<usize>,
}

impl<'a> Dictionary<'a> {
    pub fn read(values: &'a ArrayRef) -> Result<Self> {
        let mut gaps = Vec::new();
        let mut found = read(values, &mut gaps)?.into_iter();
        let id_of = |code| gaps.binary_search(&code).err().and_then(|_| found.next());
        let ids = collect((0..values.len()).map(id_of).map(|id| id.unwrap_or(Id::Text(""))))?;
        Ok(Self { ids, gaps })
    }
}

/// The ids of the rows that have one. The others are added to `gaps`.
pub fn read<'a>(column: &'a ArrayRef, gaps: &mut Vec<usize>) -> Result<Vec<Id<'a>>> {
    if let Some(coded) = column.as_any_dictionary_opt() {
        let dictionary = Dictionary::read(coded.values())?;
        let (codes, empty_rows) = codes_of(column, &dictionary.gaps);
        gaps.extend(empty_rows);
        return Ok(codes.into_iter().map(|code| dictionary.ids[code as usize]).collect());
    }
    let column = column.as_ref();
    downcast_integer_array! {
        column => read_cells(column.iter(), gaps, |id| Ok(Some(Id::Int(id.into())))),
        DataType::Utf8 => read_cells(column.as_string::<i32>().iter(), gaps, text),
        DataType::LargeUtf8 => read_cells(column.as_string::<i64>().iter(), gaps, text),
        DataType::Utf8View => read_cells(column.as_string_view().iter(), gaps, text),
        DataType::Float32 => read_cells(column.as_primitive::<Float32Type>().iter(), gaps, |id| {
            float(id.into(), f32::MANTISSA_DIGITS)
        }),
        DataType::Float64 => read_cells(column.as_primitive::<Float64Type>().iter(), gaps, |id| {
            float(id, f64::MANTISSA_DIGITS)
        }),
        &DataType::Decimal32(_, scale) => read_cells(column.as_primitive::<Decimal32Type>().iter(), gaps, |id| decimal(id.into(), scale)),
        &DataType::Decimal64(_, scale) => read_cells(column.as_primitive::<Decimal64Type>().iter(), gaps, |id| decimal(id.into(), scale)),
        &DataType::Decimal128(_, scale) => read_cells(column.as_primitive::<Decimal128Type>().iter(), gaps, |id| decimal(id, scale)),
        DataType::Null => read_cells((0..column.len()).map(|_| None), gaps, text),
        other => Err(no_id(format!("a column of {other}"))),
    }
}

fn no_id(found: String) -> Failure {
    PyTypeError::new_err(format!(
        "got {found}, but expected integers, text or UUIDs as ids and events' names"
    ))
    .into()
}

fn text(id: &str) -> Result<Option<Id<'_>>> {
    Ok((!id.is_empty()).then_some(Id::Text(id)))
}

/// pandas turns a column of integers to floats as soon as one row is empty.
fn float(id: f64, exact_bits: u32) -> Result<Option<Id<'static>>> {
    let whole = id as i64;
    match whole as f64 == id && whole.unsigned_abs() < 1 << exact_bits {
        true => Ok(Some(whole.into())),
        false if id.is_nan() => Ok(None),
        false => Err(no_id(format!("{id}, a float that is no integer or has already lost digits"))),
    }
}

fn decimal(digits: i128, scale: i8) -> Result<Option<Id<'static>>> {
    let unit = u32::try_from(scale).ok().and_then(|scale| 10_i128.checked_pow(scale));
    let whole = unit.filter(|unit| digits % unit == 0).map(|unit| Id::Int(digits / unit));
    whole.map(Some).ok_or_else(|| no_id("a decimal with a fraction".into()))
}
