//! The batches of anything that has `__arrow_c_stream__`.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::ArrowError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::clock::invalid;
use crate::error::{Failure, Result};
use crate::locked::Locked;

pub const CAPSULE: &CStr = c"arrow_array_stream";

#[pyclass(module = "daybits._native")]
pub struct ArrowStream(Locked<RecordBatchStreamReader>);

#[pymethods]
impl ArrowStream {
    #[new]
    #[allow(unsafe_code)]
    fn new(capsule: &Bound<PyCapsule>) -> Result<Self> {
        let pointer = capsule.pointer_checked(Some(CAPSULE))?.cast::<FFI_ArrowArrayStream>();
        // SAFETY: Arrow's PyCapsule interface says that a capsule of this name holds a stream, which
        // its consumer may move out. The capsule is alive, and is left with a released stream.
        let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr()) };
        Ok(Self(Locked::new(RecordBatchStreamReader::try_new(stream).map_err(unreadable)?)))
    }

    fn names(&self) -> Vec<String> {
        self.0.lock().schema().fields().iter().map(|field| field.name().clone()).collect()
    }
}

impl ArrowStream {
    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        self.0.lock().next().transpose().map_err(unreadable)
    }
}

fn unreadable(why: ArrowError) -> Failure {
    invalid(format!("this table could not be read: {why}"))
}
