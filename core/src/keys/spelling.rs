//! A pattern as other libraries spell it, rewritten in our letters. It is only ever a suggestion.

/// Longer ones come first.
const STRFTIME: [(&str, &str); 12] = [
    ("%-m", "{M}"),
    ("%-d", "{d}"),
    ("%-H", "{H}"),
    ("%F", "{yyyy-MM-dd}"),
    ("%Y", "{yyyy}"),
    ("%G", "{yyyy}"),
    ("%y", "{yy}"),
    ("%m", "{MM}"),
    ("%d", "{dd}"),
    ("%H", "{HH}"),
    ("%V", "{ww}"),
    ("%s", "{uid}"),
];

/// How a field may be set off from the text around it.
const BRACKETS: [(&str, char); 5] = [("${", '}'), ("#{", '}'), ("{", '}'), ("<", '>'), ("[", ']')];

pub(super) fn respell(pattern: &str) -> String {
    let mut ours = String::new();
    let mut rest = pattern;
    while !rest.is_empty() {
        let (piece, len) = respell_start(rest, ours.contains("yy"));
        ours += &piece;
        rest = &rest[len..];
    }
    join_dates(&ours)
}

/// Our spelling of whatever comes first, and how many bytes that was.
fn respell_start(text: &str, has_year: bool) -> (String, usize) {
    if text.starts_with("{{") || text.starts_with("}}") {
        return (text[..2].into(), 2);
    }
    if let Some((theirs, ours)) = STRFTIME.iter().find(|(theirs, _)| text.starts_with(theirs)) {
        return ((*ours).into(), theirs.len());
    }
    for (open, close) in BRACKETS {
        if let Some((name, _)) = text.strip_prefix(open).and_then(|rest| rest.split_once(close)) {
            let len = open.len() + name.len() + 1;
            return (bracketed(name, has_year).unwrap_or_else(|| text[..len].into()), len);
        }
    }
    let word = text.split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or("");
    let len = word.len().max(text.chars().next().map_or(0, char::len_utf8));
    (bare(word, has_year).unwrap_or_else(|| text[..len].into()), len)
}

fn bracketed(name: &str, has_year: bool) -> Option<String> {
    // As in Python's f"{today:%Y%m}".
    if let Some(format) = name.find('%') {
        return Some(respell(&name[format..]));
    }
    let field = match name.trim().to_ascii_lowercase().replace(['_', '-', ' ', '.'], "").as_str() {
        word if word == "user" || word.ends_with("id") => "uid",
        "event" | "eventname" => "event",
        "segment" | "shard" => "segment",
        "year" => "yyyy",
        "month" if has_year => "MM",
        "month" | "yearmonth" => "yyyyMM",
        "day" if has_year => "dd",
        "day" | "date" => "yyyy-MM-dd",
        "week" => "ww",
        "hour" => "HH",
        _ => return date_letters(name.trim()),
    };
    Some(format!("{{{field}}}"))
}

/// A field that lacks its braces, or a date where a field belongs.
fn bare(word: &str, has_year: bool) -> Option<String> {
    let lower = word.to_ascii_lowercase();
    let is_a_date = word.starts_with("20") && word.bytes().all(|byte| byte.is_ascii_digit());
    match lower.as_str() {
        "uid" | "userid" => Some("{uid}".into()),
        _ if is_a_date && matches!(word.len(), 4 | 6 | 8) => {
            date_letters(&"yyyyMMdd"[..word.len()])
        }
        _ if lower.starts_with("yy") || has_year && matches!(&*lower, "mm" | "dd") => {
            date_letters(word)
        }
        _ => None,
    }
}

fn date_letters(text: &str) -> Option<String> {
    let mut ours = String::new();
    for run in text.as_bytes().chunk_by(u8::eq) {
        match run[0].to_ascii_lowercase() {
            b'w' if run == b"W" => ours += "W",
            b'-' | b'_' | b':' | b'/' | b'.' => ours.push(char::from(run[0])),
            letter @ (b'y' | b'm' | b'd' | b'h' | b'w') => {
                let is_capital = matches!(letter, b'm' | b'h');
                let letter = if is_capital { letter.to_ascii_uppercase() } else { letter };
                ours += &format!("{{{}}}", char::from(letter).to_string().repeat(run.len()));
            }
            _ => return None,
        }
    }
    Some(ours)
}

/// Writes `{yyyy}-{MM}` as `{yyyy-MM}`.
pub(crate) fn join_dates(pattern: &str) -> String {
    let mut joined = pattern.to_owned();
    for separator in ["", "-", "/", ".", "_"] {
        for (left, right) in ["yM", "Md", "dH", "yw", "dM", "My", "dy"].map(|pair| pair.split_at(1))
        {
            // The `d` that ends `{uid}` is no day.
            for before in [left, "{", "-", "/", ".", "_"] {
                let apart = format!("{before}{left}}}{separator}{{{right}");
                joined = joined.replace(&apart, &format!("{before}{left}{separator}{right}"));
            }
        }
    }
    joined
}
