use daybits::BloomSize;
use pyo3::prelude::*;

use crate::convert::{Int, Object, int, record};
use crate::error::Result;

fn size(bits: Int, hashes: Int) -> Result<BloomSize> {
    Ok(BloomSize { bits: int("bits", bits)?, hashes: int("hashes", hashes)? })
}

/// The bits and hashes at which `capacity` items give false positives at `error_rate`.
#[pyfunction(signature = (capacity, error_rate, *, rounding="ceil"))]
pub fn bloom_size<'py>(
    py: Python<'py>,
    capacity: Int,
    error_rate: f64,
    rounding: &str,
) -> Result<Object<'py>> {
    let size = daybits::bloom_size(int("capacity", capacity)?, error_rate, rounding.parse()?)?;
    record(py, "BloomSize", (size.bits, size.hashes))
}

/// The expected false-positive rate of a filter that holds `items`.
#[pyfunction]
pub fn bloom_error_rate(bits: Int, hashes: Int, items: Int) -> Result<f64> {
    Ok(daybits::bloom_error_rate(size(bits, hashes)?, int("items", items)?)?)
}
