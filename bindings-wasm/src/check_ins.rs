//! What `CheckIns` calls.

use daybits_shared::checkins::{self, Answer, plain};
use daybits_shared::{Data, Value};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::convert::{Result, array, to_value};
use crate::reply::Reply;
use crate::store::from_host;
use crate::value::{Argument, read_options};

#[wasm_bindgen]
pub struct CheckIns(pub(crate) daybits::checkins::CheckIns);

#[wasm_bindgen]
impl CheckIns {
    pub fn read(keys: &Argument, is_cluster: bool, options: &Argument) -> Result<Self> {
        let keys = keys.key_pattern()?;
        read_options(options, |options| checkins::new(keys, is_cluster, options)).map(Self)
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<outcomes.WithPlainStatus<outcomes.Outcome>>")]
    pub fn check_in(&self, uid: &Argument, today: &Argument, options: &Argument) -> Result<Task> {
        let today = today.date()?;
        let date = read_options(options, |options| options.option_or("date", today))?;
        Ok(plain(self.0.make_up(uid.uid()?.id(), date, today)?).into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<outcomes.PlainStatus>")]
    pub fn status(&self, uid: &Argument, today: &Argument, options: &Argument) -> Result<Task> {
        let days = read_options(options, checkins::shown_days)?;
        Ok(plain(self.0.status(uid.uid()?.id(), today.date()?, days)?).into())
    }

    #[wasm_bindgen(
        unchecked_return_type = "Answering<outcomes.WithPlainStatus<outcomes.Adjusted>>"
    )]
    pub fn adjust(
        &self,
        uid: &Argument,
        today: &Argument,
        id: &Argument,
        options: &Argument,
    ) -> Result<Task> {
        let adjustment = read_options(options, checkins::adjustment)?;
        Ok(plain(self.0.adjust(uid.uid()?.id(), today.date()?, &id.uid()?.text, &adjustment)?)
            .into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<boolean>")]
    pub fn erase(&self, uid: &Argument, today: &Argument) -> Result<Task> {
        Ok(plain(self.0.erase(uid.uid()?.id(), today.date()?)?).into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<boolean>")]
    pub fn mark_paid(&self, uid: &Argument, reward_id: &Argument) -> Result<Task> {
        Ok(plain(self.0.mark_paid(uid.uid()?.id(), &reward_id.text()?)?).into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<outcomes.PlainStatus[]>")]
    pub fn statuses(&self, uids: &Argument, today: &Argument) -> Result<Task> {
        Ok(checkins::statuses(&self.0, uids, today.date()?)?.into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<outcomes.Ranked[]>")]
    pub fn leaderboard(&self, today: &Argument, options: &Argument) -> Result<Task> {
        let today = today.date()?;
        Ok(read_options(options, |options| checkins::leaderboard(&self.0, today, options))?.into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<number>")]
    pub fn rank(&self, uid: &Argument, today: &Argument, options: &Argument) -> Result<Task> {
        let today = today.date()?;
        Ok(read_options(options, |options| checkins::rank(&self.0, uid, today, options))?.into())
    }

    #[wasm_bindgen(unchecked_return_type = "Answering<[uids: string[], next: string | null]>")]
    pub fn at_risk(&self, today: &Argument, after: Option<String>) -> Result<Task> {
        Ok(plain(self.0.at_risk(today.date()?, after.as_deref())?).into())
    }
}

#[wasm_bindgen(typescript_custom_section)]
const ANSWERING: &str = r#"
/** A task, with the type of its answer. */
export interface Answering<T> extends Task {
  reply(reply: Uint8Array): T | null;
}
"#;

#[wasm_bindgen]
pub struct Task(pub(crate) daybits::checkins::Task<Answer>);

impl From<daybits::checkins::Task<Answer>> for Task {
    fn from(task: daybits::checkins::Task<Answer>) -> Self {
        Self(task)
    }
}

/// Null means that there is more to send.
pub fn answer_value(answer: Option<Answer>) -> JsValue {
    match answer {
        None => JsValue::NULL,
        Some(Answer::Data(data)) => to_value(data),
        Some(Answer::Reply(reply)) => Reply(*reply).into(),
    }
}

#[wasm_bindgen]
impl Task {
    /// Text goes as a string, which clients send faster than bytes.
    #[wasm_bindgen(unchecked_return_type = "(string | Bytes)[]")]
    pub fn words(&self) -> JsValue {
        let word = |word| match String::from_utf8(word) {
            Ok(text) => Data::Text(text),
            Err(binary) => Data::Bytes(binary.into_bytes()),
        };
        array(self.0.command().arguments().into_iter().map(word).map(to_value))
    }

    #[wasm_bindgen(unchecked_return_type = "unknown")]
    pub fn reply(&mut self, reply: &Uint8Array) -> Result<JsValue> {
        Ok(answer_value(self.0.reply(&from_host(reply)?)?))
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct MemoryStore(daybits::checkins::MemoryStore);

#[wasm_bindgen]
impl MemoryStore {
    pub fn empty() -> Self {
        Self::default()
    }

    #[wasm_bindgen(unchecked_return_type = "Bytes | null")]
    pub fn get(&self, key: &[u8]) -> JsValue {
        to_value(self.0.get(key).map(|value| Data::Bytes(value.into())))
    }

    pub fn run(&mut self, task: &Task) -> Result<Vec<u8>> {
        Ok(self.0.run(task.0.command())?)
    }
}
