//! Spells a group's names as a pattern.

use super::group::{Group, Variation};
use super::name;
use super::readings::{Reading, Side};
use super::sense::{Sense, likeliest_id};
use super::values::Holds;
use super::vocabulary::{DATE_UNITS, is_no_user};
use crate::error::escaped;
use crate::keys::join_dates;

/// An id may begin with so many letters, as `U00001` does. A name's first word is longer.
const MOST_ID_LETTERS: usize = 3;

pub(super) fn pattern_of(group: &Group, sense: Option<&Sense>) -> String {
    let literals = name::literals(&group.shape);
    let date = sense.map(|sense| sense.date);
    let mut unexplained = group.varying_slots(date);
    let is_of_days = date.is_some() && group.values.holds() == Holds::Bitmap;
    let uid = sense
        .and_then(|sense| sense.uid)
        .or_else(|| likeliest_id(group, &unexplained).filter(|_| !is_of_days));
    unexplained.retain(|&slot| Some(slot) != uid);

    let field = |slot: usize| {
        let variation = &group.slots[slot];
        if let Some(date) = date.filter(|date| date.uses(slot)) {
            return date_field(group, date, slot);
        }
        match () {
            () if uid == Some(slot) => "{uid}".into(),
            () if !variation.varies => escaped(&variation.first),
            () if !is_of_days || unexplained[0] != slot => "*".into(),
            () if uid.is_none() && !variation.has_text && name::stands_alone(&literals, slot) => {
                segment_field(variation)
            }
            () => "{event}".into(),
        }
    };
    let mut pattern = String::new();
    for (slot, literal) in literals.iter().enumerate() {
        pattern += &escaped(literal).replace('{', "{{").replace('}', "}}");
        pattern.extend((slot < group.slots.len()).then(|| field(slot)));
    }
    if date.is_some_and(|date| date.fields.len() > 1) { join_dates(&pattern) } else { pattern }
}

fn segment_field(segments: &Variation) -> String {
    match segments.has_leading_zero {
        true => format!("{{segment:0{}}}", segments.shortest),
        false => "{segment}".into(),
    }
}

/// A field whose numbers all have two digits is padded like the date's others.
fn date_field(group: &Group, date: &Reading, slot: usize) -> String {
    let letters = date.fields.iter().find(|field| field.0 == slot).map_or("", |field| field.1);
    let side = date.joined.as_ref().filter(|id| id.slot == slot).map(|id| id.side);
    let is_bare = date.fields.iter().any(|field| group.slots[field.0].has_one_digit())
        || name::has_word(&group.shape, &["trackist"]);
    let is_padded = group.slots[slot].has_leading_zero || !is_bare || side.is_some();
    let letters = letters.repeat(if letters.len() == 1 && is_padded { 2 } else { 1 });
    match side {
        Some(Side::Before) => format!("{{uid}}{{{letters}}}"),
        Some(Side::After) => format!("{{{letters}}}{{uid}}"),
        None => format!("{{{letters}}}"),
    }
}

/// Text right before the ids that may be part of each.
pub(super) struct IdPrefix {
    pub text: String,
    /// The pattern in which it is.
    pub pattern: String,
    /// Ids are padded to give them one width, letters and all.
    pub is_likely: bool,
}

impl IdPrefix {
    /// It accepts the `U` of `sign:U00001:202605` and the `user_` of `sign:user_7:202605`, and
    /// rejects the `sign` of `sign7:202605` and the `sign_` of `app:sign_7_202605`.
    pub fn of(pattern: &str, ids: &Variation) -> Option<Self> {
        let (before, after) = pattern.split_once("{uid}").filter(|_| !ids.has_text)?;
        let is_in_word = |letter: char| letter.is_ascii_alphabetic();
        let mut kept = before.trim_end_matches(is_in_word);
        let is_the_name = kept.is_empty() && before.len() > MOST_ID_LETTERS;
        if let Some(word) = before.strip_suffix(['_', '-']) {
            let outside = word.trim_end_matches(is_in_word);
            if outside.ends_with(':') && (after.is_empty() || after.starts_with(':')) {
                kept = outside;
            }
        }
        let text = &before[kept.len()..];
        (!text.is_empty() && !is_the_name).then(|| Self {
            text: text.into(),
            pattern: format!("{kept}{{uid}}{after}"),
            is_likely: ids.has_leading_zero && text.len() <= MOST_ID_LETTERS,
        })
    }
}

/// The pattern with each of its words in turn as the id, but for the first, which names the keys.
pub(super) fn with_a_word_as_id(pattern: &str) -> Vec<String> {
    let mut patterns = Vec::new();
    let (mut at, mut is_in_field) = (0, false);
    for run in pattern.as_bytes().chunk_by(|a, b| is_of_a_word(*a) && is_of_a_word(*b)) {
        let end = at + run.len();
        let unit = DATE_UNITS.iter().find(|unit| run.starts_with(unit.as_bytes()));
        let start = at + unit.filter(|_| pattern[..at].ends_with('}')).map_or(0, |unit| unit.len());
        let word = &run[start - at..];
        match run {
            b"{" | b"}" => is_in_field = run == b"{" && !is_in_field,
            _ if is_in_field || at == 0 || word.len() < 2 || is_no_user(word) => (),
            _ => patterns.push(format!("{}{{uid}}{}", &pattern[..start], &pattern[end..])),
        }
        at = end;
    }
    patterns
}

fn is_of_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}
