//! The short form that a server sends to a page, as one JSON string:
//! `v1;<known spans>;<first signed day>;<hex bitmap from that day>`.

use std::{fmt, str::FromStr};

use super::SignIns;
use crate::Date;
use crate::date::Span;
use crate::error::{Error, Quoted, Result, ensure, error};

const VERSION: &str = "v1";

/// Prints the short form, which needs no escaping in JSON, HTML or a URL's fragment.
impl fmt::Display for SignIns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VERSION};")?;
        for (index, span) in self.known.spans().iter().enumerate() {
            write!(f, "{}{}/{}", if index == 0 { "" } else { "," }, span.first, span.last)?;
        }
        let Some(signed) = self.signed.bounds() else { return f.write_str(";;") };
        write!(f, ";{};", signed.first)?;
        for byte in 0..signed.len().div_ceil(8) as u32 {
            let days =
                (0..8).map(|bit| self.signed.contains(Date(signed.first.0 + byte * 8 + bit)));
            write!(f, "{:02x}", days.fold(0, |bits, day| bits << 1 | u32::from(day)))?;
        }
        Ok(())
    }
}

impl fmt::Debug for SignIns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signed.bounds() {
            Some(span) => write!(f, "<SignIns: {} signed, {span}>", self.signed.count(span)),
            None => f.write_str("<SignIns: none signed>"),
        }
    }
}

/// Reads the short form, with or without JSON's quotes.
impl FromStr for SignIns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Some JSON writers put a backslash before each slash.
        let form: Vec<u8> = text.trim_ascii().bytes().filter(|&byte| byte != b'\\').collect();
        let form =
            form.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(&form);
        let mut fields = form.split(|&byte| byte == b';');
        let is_ours = fields.next() == Some(VERSION.as_bytes());
        ensure!(is_ours, Corrupt, "{} is not the JSON form of sign-ins, version 1", Quoted(text));
        read(fields).ok_or_else(|| error!(Corrupt, "the sign-ins {} are damaged", Quoted(text)))
    }
}

fn read<'a>(mut fields: impl Iterator<Item = &'a [u8]>) -> Option<SignIns> {
    let date = Date::from_ascii;
    let spans = fields.next()?;
    let first = fields.next()?;
    let digits = fields.next()?;
    let mut sign_ins = SignIns::default();
    for span in spans.split(|&byte| byte == b',').filter(|_| !spans.is_empty()) {
        let (first, rest) = span.split_at_checked(10)?;
        sign_ins.known.insert(Span::new(date(first)?, date(rest.strip_prefix(b"/")?)?).ok()?);
    }
    let first = if first.is_empty() && digits.is_empty() { Date::MIN } else { date(first)? };
    for (index, &digit) in (0..).zip(digits) {
        let nibble = char::from(digit).to_digit(16)?;
        for bit in (0..4).filter(|bit| nibble & (8 >> bit) != 0) {
            let day = first.offset(index * 4 + bit).filter(|&day| sign_ins.known.contains(day))?;
            sign_ins.signed.insert(day);
        }
    }
    (fields.next().is_none() && digits.len() % 2 == 0).then_some(sign_ins)
}
