//! The few words of a name that mean something.

use super::name::has_word;

/// They end the parts of a Chinese or Japanese date, and so begin no id.
pub(super) const DATE_UNITS: [&str; 3] = ["年", "月", "日"];

pub(super) fn is_named_for_everyone(shape: &[u8]) -> bool {
    has_word(shape, &["dau", "wau", "mau", "trackist"])
}

pub(super) fn is_named_for_hours(shape: &[u8]) -> bool {
    has_word(shape, &["h", "hour", "hourly", "hau", "trackist"])
}

pub(super) fn is_named_for_weeks(shape: &[u8]) -> bool {
    has_word(shape, &["w", "week", "weeks", "weekly", "wau"])
}

pub(super) fn is_named_for_months(shape: &[u8]) -> bool {
    let says_months = is_named_for_everyone(shape) || has_word(shape, &["month", "monthly"]);
    says_months && !is_named_for_weeks(shape)
}

pub(super) fn names_a_month_or_quarter(shape: &[u8]) -> bool {
    const WORDS: &str = "q jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october nov november dec december";
    has_word(shape, &Vec::from_iter(WORDS.split(' ')))
}

/// Whether this cannot be an id, though it stands where other names have one.
#[inline]
pub(super) fn is_no_user(text: &[u8]) -> bool {
    // A date may be joined to either end.
    let word = match text {
        [word @ .., b'0'..=b'9'] | [b'0'..=b'9', word @ ..] => word,
        word => word,
    };
    is_a_sum_or_platform(word) || starts_with_make_up(text)
}

/// It accepts the middle of `sign:total:202605`, and rejects that of `sign:ada:202605`.
#[inline]
pub(super) fn is_a_sum_or_platform(word: &[u8]) -> bool {
    let is_a_sum = matches!(word, b"total" | b"all" | b"count" | b"sum" | b"stat" | b"stats");
    is_a_sum || matches!(word, b"ios" | b"iOS" | b"android" | b"Android" | b"web" | b"global")
}

/// It accepts the `makeup_ada` of `sign_makeup_ada_202605`, and rejects `mary_jane` there.
#[inline]
fn starts_with_make_up(text: &[u8]) -> bool {
    text.strip_prefix(b"makeup")
        .is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic))
}
