//! JavaScript holds a table as its saved form, and so needs no `free()`.

use daybits::Date;
use daybits::query::{Column, Table};
use js_sys::{Array, Float64Array, Uint8Array, Uint16Array};
use wasm_bindgen::prelude::*;

use crate::bytes::to_host;
use crate::columns::{numbers, uid_array};
use crate::convert::{Result, array, camel_case, object, to_value};
use crate::store::from_host;

pub fn saved<R>(table: &Table<R>) -> Result<Uint8Array> {
    Ok(to_host(&table.save()?))
}

fn load(saved: &Uint8Array) -> daybits::Result<Table> {
    Table::load(&from_host(saved)?)
}

pub fn shape<R>(table: &Table<R>, len: usize) -> JsValue {
    object([
        ("kind", table.kind().into()),
        ("title", table.title().into()),
        ("columns", array(table.columns().into_iter().map(camel_case))),
        ("length", len.into()),
    ])
}

/// Neighbours with one date share one string.
pub fn date_array(dates: &[Date]) -> JsValue {
    let runs = dates.chunk_by(Date::eq);
    Array::from_iter(runs.flat_map(|run| std::iter::repeat_n(to_value(run[0]), run.len()))).into()
}

pub fn column_array(column: Column) -> JsValue {
    match column {
        Column::Dates(dates) => date_array(&dates),
        Column::Counts(counts) => numbers(counts),
        Column::Lengths(lengths) => Uint16Array::from(&lengths[..]).into(),
        Column::Rates(rates) => Float64Array::from(&rates[..]).into(),
        Column::Flags(flags) => to_host(&Vec::from_iter(flags.into_iter().map(u8::from))).into(),
        Column::Uids(uids) => uid_array(uids),
    }
}

#[wasm_bindgen(unchecked_return_type = "Shape")]
pub fn table_shape(table: &Uint8Array) -> Result<JsValue> {
    let table = load(table)?;
    Ok(shape(&table, table.len()))
}

#[wasm_bindgen(unchecked_return_type = "AnyColumn")]
pub fn table_column(table: &Uint8Array, name: &str) -> Result<JsValue> {
    let table = load(table)?;
    let own_name = table.columns().into_iter().find(|own| camel_case(own) == name);
    Ok(column_array(table.column(own_name.unwrap_or(name))?))
}

#[wasm_bindgen]
pub fn table_merge(table: &Uint8Array, other: &Uint8Array) -> Result<Uint8Array> {
    saved(&load(table)?.merge(&load(other)?)?)
}

#[wasm_bindgen]
pub fn table_average(table: &Uint8Array) -> Result<Uint8Array> {
    saved(&load(table)?.average()?)
}

/// The table, and its warnings.
#[wasm_bindgen(unchecked_return_type = "[Uint8Array, string[]]")]
pub fn table_compare(table: &Uint8Array, control: &str) -> Result<JsValue> {
    let table = load(table)?.compare(control)?;
    Ok(array([saved(&table)?.into(), array(table.warnings())]))
}
