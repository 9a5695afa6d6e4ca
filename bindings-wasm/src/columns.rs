//! Ids and offsets in bulk. `js/columns.ts` makes each column of one type first.

use daybits::{Error, ErrorKind, Uids};
use js_sys::{Array, BigInt64Array, BigUint64Array, Float64Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, array};

/// Unlike a slice argument, it fails with an error and not a trap.
pub fn zeroed<T: Clone + Default>(len: u32) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items
        .try_reserve_exact(len as usize)
        .map_err(|_| Error::new(ErrorKind::Limit, format!("out of memory for {len} items")))?;
    items.resize(len as usize, T::default());
    Ok(items)
}

pub fn read_offsets(column: &Uint32Array) -> Result<Vec<u32>> {
    let mut offsets = zeroed(column.length())?;
    column.copy_to(&mut offsets);
    Ok(offsets)
}

pub fn read_uids(column: &JsValue) -> Result<Uids> {
    if let Some(column) = column.dyn_ref::<Float64Array>() {
        let mut ids = zeroed(column.length())?;
        column.copy_to(&mut ids);
        return Ok(Uids::Signed(ids.into_iter().map(|id| id as i64).collect()));
    }
    if let Some(column) = column.dyn_ref::<BigInt64Array>() {
        let mut ids = zeroed(column.length())?;
        column.copy_to(&mut ids);
        return Ok(Uids::Signed(ids));
    }
    if let Some(column) = column.dyn_ref::<BigUint64Array>() {
        let mut ids = zeroed(column.length())?;
        column.copy_to(&mut ids);
        return Ok(Uids::Unsigned(ids));
    }
    let column: &Array = column.unchecked_ref();
    let mut ids = zeroed(column.length())?;
    ids.iter_mut()
        .zip(column.iter())
        .for_each(|(id, text)| *id = text.as_string().unwrap_or_default());
    Ok(Uids::Text(ids))
}

pub fn numbers(integers: Vec<i64>) -> JsValue {
    // Collecting items of the same size reuses the vector.
    Float64Array::from(&Vec::from_iter(integers.into_iter().map(|number| number as f64))[..]).into()
}

/// Numbers where all are exact, and otherwise BigInts.
pub fn uid_array(uids: Uids) -> JsValue {
    match uids {
        Uids::Signed(ids) if ids.iter().all(|id| id.unsigned_abs() < 1 << 53) => numbers(ids),
        Uids::Signed(ids) => BigInt64Array::from(&ids[..]).into(),
        Uids::Unsigned(ids) => BigUint64Array::from(&ids[..]).into(),
        Uids::Text(ids) => array(ids),
    }
}
