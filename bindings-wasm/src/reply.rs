//! The routes' answer, while its rewards are being paid.

use daybits::checkins::routes::{self, Response};
use wasm_bindgen::prelude::*;

use crate::convert::{array, object, to_value};

#[wasm_bindgen]
pub struct Reply(pub(crate) routes::Reply);

#[wasm_bindgen]
impl Reply {
    #[wasm_bindgen(unchecked_return_type = "results.Reward[]")]
    pub fn due(&self) -> JsValue {
        to_value(self.0.due())
    }

    pub fn settle(&mut self, reward_id: &str, was_unpaid: bool) {
        self.0.settle(reward_id, was_unpaid);
    }

    #[wasm_bindgen(unchecked_return_type = "PlainResponse")]
    pub fn response(&self) -> JsValue {
        response_value(self.0.response())
    }
}

pub fn response_value(response: Response) -> JsValue {
    let headers = object(response.headers.into_iter().map(|(name, value)| (name, value.into())));
    array([response.status.into(), headers, to_value(response.body)])
}
