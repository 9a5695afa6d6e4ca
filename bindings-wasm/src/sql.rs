//! What `SqlStore` calls.

use daybits::checkins::sql::{self, Reply, Value};
use daybits_shared::Data;
use daybits_shared::checkins::{self, Answer};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::check_ins::{CheckIns, Task, answer_value};
use crate::convert::{Failure, Result, array, to_value};
use crate::store::from_host;

#[wasm_bindgen]
pub struct SqlStore(sql::SqlStore);

#[wasm_bindgen]
impl SqlStore {
    pub fn read(dialect: &str, table: Option<String>) -> Result<Self> {
        let table = table.as_deref().unwrap_or(sql::SqlStore::TABLE);
        Ok(Self(sql::SqlStore::new(dialect.parse()?, table)?))
    }

    pub fn check(&self, check_ins: &CheckIns) -> Result<()> {
        Ok(self.0.check(&check_ins.0)?)
    }

    /// It frees the task, even if it refuses it.
    pub fn task(&self, task: Task) -> Result<SqlTask> {
        Ok(SqlTask(self.0.task(task.0)?))
    }

    #[wasm_bindgen(unchecked_return_type = "SqlAnswering<true>")]
    pub fn create(&self) -> SqlTask {
        SqlTask(checkins::creation(self.0.create()))
    }

    #[wasm_bindgen(
        unchecked_return_type = "SqlAnswering<[items: [string | Bytes, Bytes][], next: string | null]>"
    )]
    pub fn items(&self, after: Option<String>) -> Result<SqlTask> {
        Ok(SqlTask(checkins::items(self.0.items(after.as_deref())?)))
    }

    pub fn missing_table(&self) -> String {
        self.0.missing_table().to_string()
    }
}

#[wasm_bindgen(typescript_custom_section)]
const ANSWERING: &str = r#"
/** A task of SQL statements, with the type of its answer. */
export interface SqlAnswering<T> extends SqlTask {
  reply(reply: number | unknown[][]): T | null;
}
"#;

#[wasm_bindgen]
pub struct SqlTask(sql::SqlTask<Answer>);

#[wasm_bindgen]
impl SqlTask {
    #[wasm_bindgen(
        unchecked_return_type = "[text: string, parameters: (number | string | Bytes)[], givesRows: boolean]"
    )]
    pub fn statement(&self) -> JsValue {
        let statement = self.0.statement();
        let parameters = array(statement.parameters().iter().map(parameter));
        array([to_value(statement.text()), parameters, statement.gives_rows().into()])
    }

    /// Takes the rows, or the count of those affected.
    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn reply(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "number | unknown[][]")] reply: &JsValue,
    ) -> Result<JsValue> {
        let reply = match reply.as_f64() {
            Some(count) => Reply::Changed(count as u64),
            None => Reply::Rows(each(reply, |row| each(row, cell))?),
        };
        Ok(answer_value(self.0.reply(reply)?))
    }
}

fn parameter(value: &Value) -> JsValue {
    match value {
        Value::Integer(number) => (*number as f64).into(),
        Value::Text(text) => text.into(),
        Value::Bytes(bytes) => to_value(Data::Bytes(bytes.clone())),
        _ => JsValue::NULL,
    }
}

fn each<T>(list: &JsValue, read: impl Fn(&JsValue) -> Result<T>) -> Result<Vec<T>> {
    list.unchecked_ref::<Array>().iter().map(|item| read(&item)).collect()
}

fn cell(value: &JsValue) -> Result<Value> {
    let integer = value.as_f64().map(|number| number as i64).or(i64::try_from(value.clone()).ok());
    if let Some(plain) = integer.map(Value::Integer).or_else(|| value.as_string().map(Value::Text))
    {
        return Ok(plain);
    }
    if !js_sys::ArrayBuffer::is_view(value) {
        return Err(Failure::new(
            "type",
            "the driver gave a cell that is no number, text or bytes",
        ));
    }
    Ok(Value::Bytes(from_host(value.unchecked_ref::<Uint8Array>())?))
}
