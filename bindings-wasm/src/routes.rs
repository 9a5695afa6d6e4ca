//! What `checkInHandler` calls.

use daybits::checkins::routes::{self, Request, Response, Today};
use daybits_shared::checkins::{self, Answer};
use daybits_shared::{Uid, Value};
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;

use crate::check_ins::{CheckIns, Task};
use crate::convert::Result;
use crate::reply::response_value;
use crate::value::{Argument, read_options};

#[wasm_bindgen(typescript_custom_section)]
const RESPONSE: &str = r#"
export type PlainResponse = [status: number, headers: Record<string, string>, body: string];
"#;

#[wasm_bindgen]
pub struct Routes(routes::Routes);

#[wasm_bindgen]
impl Routes {
    pub fn read(check_ins: &CheckIns, time_zone: &str, options: &Argument) -> Result<Self> {
        read_options(options, |options| checkins::routes(&check_ins.0, time_zone, options))
            .map(Self)
    }

    pub fn most_bytes() -> usize {
        Request::MOST_BYTES
    }

    /// A task, or else the response to a request that is at fault.
    #[allow(clippy::too_many_arguments)]
    #[wasm_bindgen(unchecked_return_type = "Answering<Reply> | PlainResponse")]
    pub fn start(
        &self,
        method: &str,
        uid: &Argument,
        query: &str,
        content_type: Option<String>,
        body: &[u8],
        time_zone: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "(zone: string) => [date: string, endsAt: number]")]
        today_in: Function,
    ) -> Result<JsValue> {
        let uid = (!Value::is_null(uid)).then(|| uid.uid()).transpose()?;
        let mut request = Request::new(method, uid.as_ref().map(Uid::id));
        (request.query, request.content_type) = (query, content_type.as_deref());
        (request.body, request.time_zone) = (body, time_zone.as_deref());
        match self.0.start(&request, move |zone| ask_for_today(&today_in, zone)) {
            Ok(task) => Ok(Task(task.map(|reply| Answer::Reply(reply.into()))).into()),
            Err(Response { cause: Some(cause), .. }) => Err(cause.into()),
            Err(rejection) => Ok(response_value(rejection)),
        }
    }

    #[wasm_bindgen(unchecked_return_type = "PlainResponse")]
    pub fn unavailable() -> JsValue {
        response_value(Response::unavailable())
    }
}

/// The function throws for a zone that it does not know.
fn ask_for_today(today_in: &Function, zone: &str) -> Option<Today> {
    let today: Array = today_in.call1(&JsValue::NULL, &zone.into()).ok()?.unchecked_into();
    Some(Today::new(today.get(0).as_string()?.parse().ok()?, today.get(1).as_f64()? as i64))
}
