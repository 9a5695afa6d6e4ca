use daybits::{BitOp, FieldOp};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::bytes::{Bytes, bulk, to_python};
use crate::classes::Bitmap;
use crate::columns::Column;
use crate::convert::{Int, Object, Parsed, bit, delegate, empty_array, int, reduce, word};
use crate::error::Result;
use crate::locked::Locked;

/// How much of a bitmap a notebook shows.
const SHOWN_BYTES: i64 = 32;

impl Bitmap {
    fn read<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&daybits::Bitmap<Bytes>) -> T + Send,
    ) -> T {
        let bitmap = self.snapshot();
        bulk(py, bitmap.strlen(), || work(&bitmap))
    }

    fn write<T>(
        &self,
        max_offset: Option<Int>,
        work: impl FnOnce(&mut daybits::Bitmap<&mut Vec<u8>>) -> daybits::Result<T>,
    ) -> Result<T> {
        let max_offset = guard(max_offset)?;
        Ok(work(&mut daybits::Bitmap::new(self.0.lock().to_mut()?).with_max_offset(max_offset))?)
    }

    fn assign(&self, op: BitOp, other: Bytes) -> PyResult<()> {
        let mut bytes = self.0.lock();
        let result = daybits::bitop(op, &[&*bytes, &other]).map_err(crate::error::Failure::from)?;
        *bytes = result.into_bytes().into();
        Ok(())
    }

    fn with(&self, py: Python, op: BitOp, other: Bytes) -> Result<Self> {
        bitop(py, Parsed(op), vec![self.snapshot().into_bytes(), other])
    }
}

pub fn guard(max_offset: Option<Int>) -> Result<u32> {
    max_offset.map_or(Ok(u32::MAX), |limit| int("max_offset", limit))
}

#[pymethods]
impl Bitmap {
    #[new]
    #[pyo3(signature = (value=None, /))]
    fn new(value: Option<Bytes>) -> Self {
        Self(Locked::new(value.unwrap_or_else(|| Vec::new().into())))
    }

    #[doc = doc!("Bitmap.from_offsets")]
    #[staticmethod]
    #[pyo3(signature = (offsets, *, max_offset=None))]
    fn from_offsets(offsets: Column, max_offset: Option<Int>) -> Result<Self> {
        let mut bitmap = daybits::Bitmap::default().with_max_offset(guard(max_offset)?);
        bitmap.set_offsets(&offsets.offsets()?)?;
        Ok(bitmap.into())
    }

    #[doc = doc!("Bitmap.from_hex")]
    #[staticmethod]
    fn from_hex(text: &str) -> Result<Self> {
        Ok(daybits::Bitmap::from_hex(text)?.into())
    }

    #[doc = doc!("Bitmap.from_base64")]
    #[staticmethod]
    fn from_base64(text: &str) -> Result<Self> {
        Ok(daybits::Bitmap::from_base64(text)?.into())
    }

    #[doc = doc!("Bitmap.from_cli")]
    #[staticmethod]
    fn from_cli(text: &str) -> Result<Self> {
        Ok(daybits::Bitmap::from_cli(text)?.into())
    }

    #[doc = doc!("Bitmap.from_cli_raw")]
    #[staticmethod]
    fn from_cli_raw(piped: Bytes) -> Result<Self> {
        Ok(daybits::Bitmap::from_cli_raw(piped.as_ref())?.into())
    }

    #[doc = doc!("Bitmap.from_dump")]
    #[staticmethod]
    fn from_dump(payload: Option<Bytes>) -> Result<Self> {
        let bitmap = payload.map(|payload| daybits::Bitmap::from_dump(payload.as_ref()));
        Ok(bitmap.transpose()?.unwrap_or_default().into())
    }

    #[doc = doc!("Bitmap.to_hex")]
    fn to_hex(&self) -> String {
        self.snapshot().to_hex()
    }

    #[doc = doc!("Bitmap.to_base64")]
    fn to_base64(&self) -> String {
        self.snapshot().to_base64()
    }

    #[doc = doc!("Bitmap.to_cli")]
    fn to_cli(&self) -> String {
        self.snapshot().to_cli()
    }

    #[doc = doc!("Bitmap.to_dump")]
    fn to_dump<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, &self.snapshot().to_dump()?)?)
    }

    #[doc = doc!("Bitmap.getbit")]
    fn getbit(&self, offset: Int) -> Result<u32> {
        Ok(self.snapshot().getbit(int("offset", offset)?).into())
    }

    #[doc = doc!("Bitmap.setbit")]
    #[pyo3(signature = (offset, bit, *, max_offset=None))]
    fn setbit(&self, offset: Int, bit: Int, max_offset: Option<Int>) -> Result<u32> {
        let offset = int("offset", offset)?;
        let bit = self::bit(bit)?;
        Ok(self.write(max_offset, |bitmap| bitmap.setbit(offset, bit))?.into())
    }

    #[doc = doc!("Bitmap.bitcount")]
    #[pyo3(signature = (start=None, end=None, unit=None))]
    #[pyo3(text_signature = "($self, start=None, end=None, unit='byte')")]
    fn bitcount(
        &self,
        py: Python,
        start: Option<Int>,
        end: Option<Int>,
        unit: Option<&str>,
    ) -> Result<u64> {
        let start = start.map(|start| int("start", start)).transpose()?;
        let end = end.map(|end| int("end", end)).transpose()?;
        let unit = word(unit)?;
        Ok(self.read(py, |bitmap| bitmap.bitcount_args(start, end, unit))?)
    }

    #[doc = doc!("Bitmap.bitpos")]
    #[pyo3(signature = (bit, start=Int(0), end=None, unit=None))]
    #[pyo3(text_signature = "($self, bit, start=0, end=None, unit='byte')")]
    fn bitpos(
        &self,
        py: Python,
        bit: Int,
        start: Int,
        end: Option<Int>,
        unit: Option<&str>,
    ) -> Result<i64> {
        let bit = self::bit(bit)?;
        let start = int("start", start)?;
        let unit = word(unit)?;
        let end = end.map(|end| int("end", end)).transpose()?;
        Ok(self
            .read(py, |bitmap| bitmap.bitpos_range(bit, start, end, unit))
            .map_or(-1, |at| at as i64))
    }

    #[doc = doc!("Bitmap.bitfield")]
    #[pyo3(signature = (command, *, max_offset=None))]
    fn bitfield(&self, command: &str, max_offset: Option<Int>) -> Result<Vec<Option<i64>>> {
        let ops = FieldOp::parse(command)?;
        // Trying read-only first saves copying borrowed bytes.
        if let Ok(replies) = self.snapshot().bitfield_ro(&ops) {
            return Ok(replies.into_iter().map(Some).collect());
        }
        self.write(max_offset, |bitmap| bitmap.bitfield(&ops))
    }

    #[doc = doc!("Bitmap.getrange")]
    fn getrange<'py>(&self, py: Python<'py>, start: Int, end: Int) -> Result<Bound<'py, PyBytes>> {
        Ok(to_python(py, self.snapshot().getrange(int("start", start)?, int("end", end)?))?)
    }

    #[doc = doc!("Bitmap.setrange")]
    #[pyo3(signature = (start, value, *, max_offset=None))]
    fn setrange(&self, start: Int, value: Bytes, max_offset: Option<Int>) -> Result<usize> {
        let start = int("start", start)?;
        self.write(max_offset, |bitmap| bitmap.setrange(start, &value))
    }

    #[doc = doc!("Bitmap.append")]
    #[pyo3(signature = (value, *, max_offset=None))]
    fn append(&self, value: Bytes, max_offset: Option<Int>) -> Result<usize> {
        self.write(max_offset, |bitmap| bitmap.append(&value))
    }

    #[doc = doc!("Bitmap.strlen")]
    fn strlen(&self) -> usize {
        self.snapshot().strlen()
    }

    #[doc = doc!("Bitmap.offsets")]
    #[pyo3(signature = (start=Int(0), limit=None))]
    #[pyo3(text_signature = "($self, start=0, limit=None)")]
    fn offsets<'py>(
        &self,
        py: Python<'py>,
        start: Int,
        limit: Option<Int>,
    ) -> Result<Bound<'py, PyArray1<u32>>> {
        let limit = limit.map_or(Ok(usize::MAX), |limit| int("limit", limit))?;
        let start = int("start", start)?;
        let bitmap = self.snapshot();
        let array = empty_array(py, bulk(py, bitmap.strlen(), || bitmap.page_len(start, limit))?)?;
        let mut page = array.readwrite();
        let page = page.as_slice_mut().map_err(PyErr::from)?;
        bulk(py, bitmap.strlen(), || bitmap.fill_offsets(start, page));
        Ok(array)
    }

    #[doc = doc!("Bitmap.highest_offsets")]
    #[pyo3(signature = (count=Int(10)), text_signature = "($self, count=10)")]
    fn highest_offsets(&self, count: Int) -> Result<Vec<u32>> {
        Ok(self.snapshot().highest_offsets(int("count", count)?)?)
    }

    #[doc = doc!("Bitmap.density")]
    fn density(&self, py: Python) -> f64 {
        self.read(py, daybits::Bitmap::density)
    }

    #[doc = doc!("Bitmap.complement")]
    #[pyo3(signature = (users, *, max_offset=None))]
    fn complement(&self, users: Int, max_offset: Option<Int>) -> Result<Self> {
        Ok(self
            .snapshot()
            .with_max_offset(guard(max_offset)?)
            .complement(int("users", users)?)?
            .into())
    }

    fn __bytes__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        to_python(py, self.snapshot().as_bytes())
    }

    fn __len__(&self) -> usize {
        self.strlen()
    }

    fn __getitem__(&self, offset: Int) -> Result<u32> {
        self.getbit(offset)
    }

    fn __setitem__(&self, offset: Int, bit: Int) -> Result<()> {
        self.setbit(offset, bit, None).map(drop)
    }

    fn __contains__(&self, offset: Int) -> Result<bool> {
        Ok(self.getbit(offset)? == 1)
    }

    /// Python would otherwise walk `__getitem__` through four billion offsets.
    fn __iter__(&self) -> PyResult<()> {
        Err(PyTypeError::new_err("a Bitmap is not iterable: use .offsets(), or bytes(bitmap)"))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.snapshot() == other.snapshot()
    }

    fn __and__(&self, py: Python, other: Bytes) -> Result<Self> {
        self.with(py, BitOp::And, other)
    }

    fn __or__(&self, py: Python, other: Bytes) -> Result<Self> {
        self.with(py, BitOp::Or, other)
    }

    fn __xor__(&self, py: Python, other: Bytes) -> Result<Self> {
        self.with(py, BitOp::Xor, other)
    }

    fn __sub__(&self, py: Python, other: Bytes) -> Result<Self> {
        self.with(py, BitOp::Diff, other)
    }

    fn __iand__(&self, other: Bytes) -> PyResult<()> {
        self.assign(BitOp::And, other)
    }

    fn __ior__(&self, other: Bytes) -> PyResult<()> {
        self.assign(BitOp::Or, other)
    }

    fn __ixor__(&self, other: Bytes) -> PyResult<()> {
        self.assign(BitOp::Xor, other)
    }

    fn __isub__(&self, other: Bytes) -> PyResult<()> {
        self.assign(BitOp::Diff, other)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        reduce(py, "Bitmap", self.__bytes__(py)?)
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let bitmap = self.snapshot();
        let head = to_python(py, bitmap.getrange(0, SHOWN_BYTES - 1))?;
        delegate(py, "daybits._html", "bitmap_html", (head, bitmap.bitcount(), bitmap.strlen()))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.snapshot())
    }
}

fn total_size(sources: &[Bytes]) -> usize {
    sources.iter().map(|source| source.as_ref().len()).sum()
}

#[doc = doc!("bitop")]
#[pyfunction(signature = (op, *sources))]
pub fn bitop(py: Python, op: Parsed<BitOp>, sources: Vec<Bytes>) -> Result<Bitmap> {
    Ok(bulk(py, total_size(&sources), || daybits::bitop(op.0, &sources))?.into())
}

#[doc = doc!("bitop_count")]
#[pyfunction(signature = (op, *sources))]
pub fn bitop_count(py: Python, op: Parsed<BitOp>, sources: Vec<Bytes>) -> Result<u64> {
    Ok(bulk(py, total_size(&sources), || daybits::bitop_count(op.0, &sources))?)
}
