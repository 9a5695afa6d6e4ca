//! The text of a key pattern: literals and fields, filled in or matched.

use std::fmt::Write;

use super::spelling::join_dates;
use crate::Date;
use crate::error::{Quoted, Result, ensure, error};
use crate::ids::Id;
use crate::words::decimal;

const MAX_LEN: usize = 1024;
/// The digits of the largest segment number.
const MAX_DIGITS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Year,
    /// The last two digits of a year from 2000 to 2099.
    ShortYear,
    Month,
    Week,
    Day,
    Hour,
    Segment,
}

/// How a pattern spells each [`Number`].
const LETTERS: [&str; 7] = ["y", "y", "M", "w", "d", "H", "s"];

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Literal(String),
    Uid,
    /// Any event's name. One that was given is a literal.
    Event,
    /// Zero-padded to this width, or unpadded if that is 1.
    Number(Number, usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Template {
    parts: Vec<Part>,
    /// For each part, the least and the most bytes that can follow it.
    after: Vec<(usize, usize)>,
    /// Where colons separate a key's parts, a uid cannot hold one.
    has_colon: bool,
    /// Under `{uid}{yyyyM}`, only the year's 20 shows where an id ends.
    pub is_split_at_century: bool,
}

/// What a key's fields held.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'a> {
    pub uid: Option<&'a [u8]>,
    pub event: Option<&'a [u8]>,
    numbers: [Option<u64>; LETTERS.len()],
}

impl Fields<'_> {
    pub fn get(&self, number: Number) -> Option<u64> {
        self.numbers[number as usize]
    }
}

impl Part {
    fn widths(&self) -> (usize, usize) {
        match *self {
            Self::Literal(ref text) => (text.len(), text.len()),
            Self::Uid | Self::Event => (1, usize::MAX),
            Self::Number(Number::Segment, width) => (width, MAX_DIGITS),
            Self::Number(_, width) => (width, width.max(2)),
        }
    }
}

impl Template {
    pub fn parse(pattern: &str, event: Option<&str>) -> Result<Self> {
        ensure!(pattern.len() <= MAX_LEN, Limit, "a key pattern has at most {MAX_LEN} bytes");
        let mut parts = Vec::new();
        let mut chars = pattern.chars().peekable();
        while let Some(next) = chars.next() {
            if !matches!(next, '{' | '}') || chars.next_if_eq(&next).is_some() {
                push_literal(&mut parts, next);
                continue;
            }
            let mut field = String::new();
            while let Some(letter) = chars.next_if(|&letter| letter != '}') {
                field.push(letter);
            }
            ensure!(
                next == '{' && chars.next().is_some(),
                Invalid,
                "{} has an unpaired brace: write {{{{ or }}}} for a literal one",
                Quoted(pattern)
            );
            push_field(&mut parts, &field)?;
        }
        if let Some(event) = event {
            parts = with_event(parts, event)?;
        }
        check_unambiguous(&parts, pattern)?;
        let after = |index: usize| {
            let widths = parts[index + 1..].iter().map(Part::widths);
            widths.fold((0, 0usize), |sum, part| (sum.0 + part.0, sum.1.saturating_add(part.1)))
        };
        let after = (0..parts.len()).map(after).collect();
        let has_colon = pattern.as_bytes().contains(&b':');
        let is_split_at_century = (0..parts.len()).any(|at| is_month_of_joined_year(&parts, at));
        Ok(Self { parts, after, has_colon, is_split_at_century })
    }

    pub fn has_any_event(&self) -> bool {
        self.parts.contains(&Part::Event)
    }

    pub fn has_year(&self) -> bool {
        self.has(Number::Year) || self.has(Number::ShortYear)
    }

    pub fn has_uid(&self) -> bool {
        self.parts.contains(&Part::Uid)
    }

    pub fn has(&self, number: Number) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Number(field, _) if *field == number))
    }

    pub fn fill(&self, date: Date, hour: u8, uid: Option<Id>, segment: u64) -> String {
        let (year, month, day) = date.parts();
        let (year, week) = if self.has(Number::Week) { date.iso_week() } else { (year, 0) };
        let year = year as u64;
        let numbers =
            [year, year % 100, month.into(), week.into(), day.into(), hour.into(), segment];
        let mut key = String::new();
        for part in &self.parts {
            // Writing to a String cannot fail.
            let _ = match *part {
                Part::Literal(ref text) => key.write_str(text),
                Part::Uid => uid.map_or(Ok(()), |uid| write!(key, "{uid}")),
                Part::Event => key.write_str("*"),
                Part::Number(field, width) => write!(key, "{:0width$}", numbers[field as usize]),
            };
        }
        key
    }

    pub fn fill_uid(&self, uid: &str) -> String {
        let text = |part: &Part| match *part {
            Part::Literal(ref text) => text.clone(),
            Part::Uid => uid.into(),
            Part::Event => "*".into(),
            Part::Number(field, width) => LETTERS[field as usize].repeat(width),
        };
        self.parts.iter().map(text).collect()
    }

    /// As a pattern again, with each month, week, day and hour padded to this width.
    pub fn text_with_width(&self, padded: usize) -> String {
        let text = |part: &Part| match *part {
            Part::Literal(ref text) => text.replace('{', "{{").replace('}', "}}"),
            Part::Uid => "{uid}".into(),
            Part::Event => "{event}".into(),
            Part::Number(Number::Segment, _) => "{segment}".into(),
            Part::Number(field, width) => {
                let is_year = matches!(field, Number::Year | Number::ShortYear);
                let width = if is_year { width } else { padded };
                format!("{{{}}}", LETTERS[field as usize].repeat(width))
            }
        };
        join_dates(&String::from_iter(self.parts.iter().map(text)))
    }

    /// A glob for SCAN's MATCH. It matches every key of the pattern, and maybe others.
    pub fn glob(&self) -> String {
        let mut glob = String::new();
        for part in &self.parts {
            match part {
                Part::Literal(text) => text.chars().for_each(|letter| {
                    glob.extend(matches!(letter, '*' | '?' | '[' | ']' | '\\').then_some('\\'));
                    glob.push(letter);
                }),
                Part::Number(field, width @ 2..) if *field != Number::Segment => {
                    glob += &"[0-9]".repeat(*width)
                }
                _ => glob.push('*'),
            }
        }
        glob
    }

    pub fn takes_as_uid(&self, text: &[u8]) -> bool {
        !(text.is_empty() || self.has_colon && text.contains(&b':'))
    }

    /// The uid may be anything here: see [`takes_as_uid`](Self::takes_as_uid).
    #[inline]
    pub fn read<'a>(&self, key: &'a [u8]) -> Option<Fields<'a>> {
        self.read_from(0, key, Fields::default())
    }

    /// Walks fixed-width parts, and tries each width of the others. An event takes all that it can,
    /// so that a separator inside a name is the event's and not the id's.
    fn read_from<'a>(
        &self,
        first: usize,
        mut key: &'a [u8],
        mut fields: Fields<'a>,
    ) -> Option<Fields<'a>> {
        for (index, part) in self.parts.iter().enumerate().skip(first) {
            let (least, most) = match part {
                Part::Uid | Part::Event => {
                    let (least_after, most_after) = self.after[index];
                    (key.len().saturating_sub(most_after), key.len().checked_sub(least_after)?)
                }
                _ => part.widths(),
            };
            if least != most {
                let with_width = |width| {
                    let (text, rest) = key.split_at_checked(width)?;
                    let mut fields = fields;
                    self.accept(part, text, &mut fields)?;
                    self.read_from(index + 1, rest, fields)
                };
                return match part {
                    Part::Event => (least..most + 1).rev().find_map(with_width),
                    _ => (least..most + 1).find_map(with_width),
                };
            }
            let (text, rest) = key.split_at_checked(least)?;
            self.accept(part, text, &mut fields)?;
            key = rest;
        }
        key.is_empty().then_some(fields)
    }

    #[inline(always)]
    fn accept<'a>(&self, part: &Part, text: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
        let fits = match *part {
            Part::Literal(ref literal) => literal.bytes().eq(text.iter().copied()),
            Part::Uid => {
                fields.uid = Some(text);
                true
            }
            Part::Event => {
                fields.event = Some(text);
                !text.is_empty()
            }
            Part::Number(field, width) => {
                let value = decimal(text)?;
                let is_padded = text.len() > width && text[0] == b'0';
                let is_split_wrongly =
                    self.is_split_at_century && field == Number::Year && value / 100 != 20;
                !is_padded
                    && !is_split_wrongly
                    && *fields.numbers[field as usize].get_or_insert(value) == value
            }
        };
        fits.then_some(())
    }
}

fn push_literal(parts: &mut Vec<Part>, letter: char) {
    match parts.last_mut() {
        Some(Part::Literal(text)) => text.push(letter),
        _ => parts.push(Part::Literal(letter.into())),
    }
}

fn with_event(parts: Vec<Part>, event: &str) -> Result<Vec<Part>> {
    ensure!(parts.contains(&Part::Event), Invalid, "only a pattern with {{event}} takes an event");
    ensure!(
        (1..=MAX_LEN).contains(&event.len()),
        Range,
        "an event's name has 1 to {MAX_LEN} bytes"
    );
    let mut filled = Vec::new();
    for part in parts {
        match part {
            Part::Event => event.chars().for_each(|letter| push_literal(&mut filled, letter)),
            Part::Literal(text) => {
                text.chars().for_each(|letter| push_literal(&mut filled, letter))
            }
            field => filled.push(field),
        }
    }
    Ok(filled)
}

fn push_field(parts: &mut Vec<Part>, field: &str) -> Result<()> {
    let unknown = || {
        error!(
            Invalid,
            "{} is no key field: use uid, event, segment, or the letters yyyy, yy, MM, M, ww, w, dd, d, HH and H in that case",
            Quoted(field)
        )
    };
    match field.trim_ascii() {
        "" => return Err(unknown()),
        name @ ("uid" | "event") => {
            let part = if name == "uid" { Part::Uid } else { Part::Event };
            ensure!(!parts.contains(&part), Invalid, "a key pattern takes {{{name}}} only once");
            parts.push(part);
        }
        "segment" => parts.push(Part::Number(Number::Segment, 1)),
        name @ ("segment:02" | "segment:03" | "segment:04") => {
            parts.push(Part::Number(Number::Segment, usize::from(name.as_bytes()[9] - b'0')));
        }
        letters => {
            for run in letters.as_bytes().chunk_by(u8::eq) {
                match run {
                    b"yyyy" => parts.push(Part::Number(Number::Year, 4)),
                    b"yy" => parts.push(Part::Number(Number::ShortYear, 2)),
                    b"w" | b"ww" => parts.push(Part::Number(Number::Week, run.len())),
                    b"H" | b"HH" => parts.push(Part::Number(Number::Hour, run.len())),
                    b"M" | b"MM" => parts.push(Part::Number(Number::Month, run.len())),
                    b"d" | b"dd" => parts.push(Part::Number(Number::Day, run.len())),
                    [separator @ (b'-' | b'_' | b':' | b'/' | b'.')] => {
                        push_literal(parts, char::from(*separator));
                    }
                    _ => return Err(unknown()),
                }
            }
        }
    }
    Ok(())
}

/// Under `{M}{d}`, `111` would be both 11 January and 1 November.
fn check_unambiguous(parts: &[Part], pattern: &str) -> Result<()> {
    let mut open_ended = false;
    for (at, part) in parts.iter().enumerate() {
        let (least, most) = part.widths();
        ensure!(
            least == most || !open_ended || is_month_of_joined_year(parts, at),
            Invalid,
            "{} is ambiguous: put a separator between fields of varying width",
            Quoted(pattern)
        );
        open_ended = match part {
            Part::Literal(text) => open_ended && text.bytes().all(|byte| byte.is_ascii_digit()),
            _ => open_ended || least != most,
        };
    }
    Ok(())
}

/// Whether this part is the month of `{uid}{yyyyM}`.
fn is_month_of_joined_year(parts: &[Part], at: usize) -> bool {
    matches!(
        parts[..=at],
        [.., Part::Uid, Part::Number(Number::Year, _), Part::Number(Number::Month, 1)]
    )
}
