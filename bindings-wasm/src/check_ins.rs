//! What `CheckIns` calls.

use daybits::host::{AnyTask, Data, read_check_ins};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::convert::{Result, array, to_value};
use crate::store::from_host;
use crate::value::read_call;

#[wasm_bindgen]
pub struct CheckInTasks(daybits::CheckIns);

#[wasm_bindgen]
impl CheckInTasks {
    pub fn read(values: &Array, options: &JsValue) -> Result<Self> {
        read_call(values, options, read_check_ins).map(Self)
    }

    pub fn start(&self, name: &str, values: &Array, options: &JsValue) -> Result<Task> {
        read_call(values, options, |call| AnyTask::read(&self.0, name, call)).map(Task)
    }
}

#[wasm_bindgen]
pub struct Task(AnyTask);

#[wasm_bindgen]
impl Task {
    /// Text goes as a string, which clients send faster than bytes.
    pub fn words(&self) -> JsValue {
        let word = |word| match String::from_utf8(word) {
            Ok(text) => Data::Text(text),
            Err(binary) => Data::Bytes(binary.into_bytes()),
        };
        array(self.0.command().arguments().into_iter().map(word).map(to_value))
    }

    pub fn reply(&mut self, reply: &Uint8Array) -> Result<JsValue> {
        Ok(to_value(self.0.reply(&from_host(reply)?)?))
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct MemoryStore(daybits::MemoryStore);

#[wasm_bindgen]
impl MemoryStore {
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn get(&self, key: &[u8]) -> JsValue {
        to_value(self.0.get(key).map(|value| Data::Bytes(value.into())))
    }

    pub fn run(&mut self, task: &Task) -> Result<Vec<u8>> {
        Ok(self.0.run(task.0.command())?)
    }
}
