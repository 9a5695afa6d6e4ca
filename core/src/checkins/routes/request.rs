//! What a request asks for, and why it may be rejected.

use std::collections::HashMap;

use tinyjson::JsonValue as Value;

use super::Response;
use crate::Date;
use crate::date::Span;
use crate::ids::Id;

/// A year's view, with its first and last weeks whole.
const MOST_DAYS: i64 = 400;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The parts of an HTTP request that the routes read. The [module](super) has an example.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'r> {
    /// `GET` or `POST`.
    pub method: &'r str,
    /// Who is signed in, by your own session.
    pub uid: Option<Id<'r>>,
    /// The URL's query, with or without its `?`.
    pub query: &'r str,
    /// The header `Content-Type`.
    pub content_type: Option<&'r str>,
    /// The body. There is no need to read more than one byte past [`MOST_BYTES`](Self::MOST_BYTES).
    pub body: &'r [u8],
    /// The user's own time zone, if they have one.
    pub time_zone: Option<&'r str>,
}

pub(super) enum Wish {
    Status(Span),
    CheckIn(Date),
    /// The reward's id, and the days to show afterwards.
    Claim(String, Span),
    /// It was meant for another account, so these days of the present one are shown instead.
    OtherUser(Span),
}

impl<'r> Request<'r> {
    /// A longer body is rejected.
    pub const MOST_BYTES: usize = 1024;

    /// A request with no query, body or zone. Set those fields as they apply.
    pub fn new(method: &'r str, uid: Option<Id<'r>>) -> Self {
        Self { method, uid, query: "", content_type: None, body: b"", time_zone: None }
    }

    pub(super) fn signed_in_user(&self) -> Result<Id<'r>, Response> {
        if !matches!(self.method, "GET" | "POST") {
            return Err(Response::rejection(405, "use GET or POST"));
        }
        self.uid.ok_or_else(|| Response::rejection(401, "nobody is signed in"))
    }

    /// `token` is that of the user who is signed in.
    pub(super) fn wish(&self, today: Date, token: &str) -> Result<Wish, Response> {
        if self.method == "GET" {
            return self.shown_days(today).map(Wish::Status);
        }
        let body = self.json_object()?;
        let field = |name| body.get(name).unwrap_or(&Value::Null);
        let this_month = Span { first: today.month().first_day(), last: today };
        match field("user") {
            Value::String(meant) if meant != token => return Ok(Wish::OtherUser(this_month)),
            Value::String(_) | Value::Null => {}
            _ => return Err(bad_request("a user is the token of a status, as text")),
        }
        match (field("date"), field("claim")) {
            (Value::Null, Value::Null) => Ok(Wish::CheckIn(today)),
            (Value::String(date), Value::Null) => given_date(date).map(Wish::CheckIn),
            (_, Value::Null) => Err(bad_request("a date is text, such as \"2026-05-13\"")),
            (Value::Null, Value::String(id)) => Ok(Wish::Claim(id.clone(), this_month)),
            (Value::Null, _) => Err(bad_request("a claim is the id of a reward, as text")),
            _ => Err(bad_request("send a date or a claim, and not both")),
        }
    }

    fn shown_days(&self, today: Date) -> Result<Span, Response> {
        let query = self.query.strip_prefix('?').unwrap_or(self.query);
        let parameter = |wanted: &str| {
            let found = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == wanted);
            found.map(|(_, date)| given_date(&date)).transpose()
        };
        let last = parameter("end")?.unwrap_or(today);
        let first = parameter("start")?.unwrap_or(last.month().first_day());
        if !(0..MOST_DAYS).contains(&last.days_since(first)) {
            return Err(bad_request(&format!("from start to end there are 1 to {MOST_DAYS} days")));
        }
        Ok(Span { first, last })
    }

    /// Another site's form cannot send JSON, so this also guards against forged requests.
    fn json_object(&self) -> Result<HashMap<String, Value>, Response> {
        let media_type = self.content_type.and_then(|header| header.split(';').next());
        if !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
            return Err(Response::rejection(415, "send application/json"));
        }
        if self.body.len() > Self::MOST_BYTES {
            let problem = format!("send {} bytes at most", Self::MOST_BYTES);
            return Err(Response::rejection(413, &problem));
        }
        let text = self.body.strip_prefix(BYTE_ORDER_MARK).unwrap_or(self.body);
        match str::from_utf8(text).ok().and_then(|text| text.parse().ok()) {
            Some(Value::Object(fields)) => Ok(fields),
            Some(_) => Err(bad_request("the body is a JSON object")),
            None => Err(bad_request("the body is not JSON: for today, send {}")),
        }
    }
}

fn given_date(text: &str) -> Result<Date, Response> {
    text.parse().map_err(|why: crate::Error| bad_request(why.message()))
}

fn bad_request(problem: &str) -> Response {
    Response::rejection(400, problem)
}
