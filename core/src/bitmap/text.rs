//! Values as people copy them: hex, base64 and redis-cli's output.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};

use super::Bitmap;
use crate::error::{Quoted, Result, ensure, error};
use crate::memory;

/// What redis-cli writes after a backslash, and the byte that it stands for.
const ESCAPES: [(u8, u8); 7] =
    [(b'a', 7), (b'b', 8), (b't', 9), (b'n', 10), (b'r', 13), (b'"', b'"'), (b'\\', b'\\')];

/// How the error replies to a GET begin. Piped, they go to standard output like a value.
const ERROR_REPLIES: [&str; 8] =
    ["ERR ", "WRONGTYPE ", "NOAUTH ", "NOPERM ", "MOVED ", "ASK ", "LOADING ", "CLUSTERDOWN "];

impl Bitmap {
    /// Reads hex in either case: `E01C`, `e0 1c`, `0xe01c` or `0xe0, 0x1c`.
    ///
    /// # Errors
    /// `Invalid` for other text.
    pub fn from_hex(text: &str) -> Result<Self> {
        let mut bytes = memory::with_capacity(text.len() / 2)?;
        for group in text.split(|c: char| c.is_whitespace() || c == ',' || c == ':') {
            let digits = ["0x", "0X"].iter().find_map(|prefix| group.strip_prefix(prefix));
            let digits = digits.unwrap_or(group);
            let at = bytes.len();
            bytes.resize(at + digits.len() / 2, 0);
            hex::decode_to_slice(digits, &mut bytes[at..]).map_err(|_| {
                error!(Invalid, "{} is not hex: each byte is two digits 0-9 or a-f", Quoted(group))
            })?;
        }
        Ok(Self::new(bytes))
    }

    /// Reads base64, standard or URL-safe, with or without padding and line breaks.
    ///
    /// # Errors
    /// `Invalid` for other text.
    pub fn from_base64(text: &str) -> Result<Self> {
        memory::check_room(4 * text.len())?;
        let standard = text.replace(char::is_whitespace, "").replace('-', "+").replace('_', "/");
        let bytes = STANDARD_PAD_INDIFFERENT.decode(standard);
        bytes.map(Self::new).map_err(|why| error!(Invalid, "{} is not base64: {why}", Quoted(text)))
    }

    /// Reads one value as redis-cli shows it in a terminal. `(nil)` is a missing key.
    ///
    /// ```
    /// use daybits::Bitmap;
    ///
    /// assert_eq!(Bitmap::from_cli(r#"1) "\xe0\n""#)?.as_bytes(), [0xe0, 0x0a]);
    /// // Without quotes, that last space may or may not be the byte 0x20.
    /// assert!(Bitmap::from_cli(r"\xe0 ").is_err());
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for any other reply, or text that could be read two ways.
    pub fn from_cli(text: &str) -> Result<Self> {
        let line = text.trim_matches(['\r', '\n']);
        let reply = without_index(line.trim());
        if reply.eq_ignore_ascii_case("(nil)") {
            return Ok(Self::default());
        }
        ensure!(
            !["(integer)", "(error)", "(empty"].iter().any(|label| reply.starts_with(label)),
            Invalid,
            "{} is not a string reply: paste the reply to GET, or use the BITFIELD reader",
            Quoted(reply)
        );
        let quoted = reply.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        ensure!(
            quoted.is_some() || reply == line,
            Invalid,
            "{} is ambiguous: a space is also how byte 0x20 prints, so paste the quotes too",
            Quoted(line)
        );
        unescape(quoted.unwrap_or(line)).map(Self::new)
    }

    /// Reads what `redis-cli GET key > file` wrote: the value and exactly one newline.
    ///
    /// # Errors
    /// `Invalid` if the newline is missing, or the text is an error reply.
    pub fn from_cli_raw(piped: &[u8]) -> Result<Self> {
        let value = piped.strip_suffix(b"\n").ok_or_else(|| {
            error!(Invalid, "redis-cli ends its output with a newline and this has none: if these are the exact bytes, make a Bitmap of them directly")
        })?;
        if ERROR_REPLIES.iter().any(|code| value.starts_with(code.as_bytes())) && value.is_ascii() {
            let reply = String::from_utf8_lossy(value);
            return Err(error!(
                Invalid,
                "this is an error reply, not a value: {}",
                Quoted(reply.trim())
            ));
        }
        memory::copied(value).map(Self::new)
    }
}

impl<S: AsRef<[u8]>> Bitmap<S> {
    /// The bytes in lower-case hex.
    pub fn to_hex(&self) -> String {
        hex::encode(self)
    }

    /// The bytes in standard, padded base64.
    pub fn to_base64(&self) -> String {
        STANDARD.encode(self)
    }

    /// The bytes as redis-cli shows them and reads them at its prompt, quotes included.
    pub fn to_cli(&self) -> String {
        let mut text = String::with_capacity(4 * self.strlen() + 2);
        text.push('"');
        for &byte in self.as_bytes() {
            match ESCAPES.iter().find(|(_, escaped)| *escaped == byte) {
                Some(&(letter, _)) => text.extend(['\\', letter.into()]),
                None if (b' '..=b'~').contains(&byte) => text.push(byte.into()),
                None => text.extend(byte.escape_ascii().map(char::from)),
            }
        }
        text + "\""
    }
}

/// Drops the `1) ` that numbers an item of an MGET reply.
fn without_index(reply: &str) -> &str {
    match reply.split_once(") ") {
        Some((index, item)) if index.parse::<u32>().is_ok() => item.trim_start(),
        _ => reply,
    }
}

fn unescape(text: &str) -> Result<Vec<u8>> {
    let mut bytes = memory::with_capacity(text.len())?;
    let mut rest = text.as_bytes();
    while let Some((&first, later)) = rest.split_first() {
        let read = match (first, later) {
            (b'\\', [b'x', high, low, ..]) => {
                hex::FromHex::from_hex([*high, *low]).ok().map(|[byte]: [u8; 1]| (byte, 4))
            }
            (b'\\', [letter, ..]) => ESCAPES.iter().find(|e| e.0 == *letter).map(|e| (e.1, 2)),
            (b'\\' | b'"', _) => None,
            _ => (b' '..=b'~').contains(&first).then_some((first, 1)),
        };
        let (byte, width) = read.ok_or_else(|| {
            let place = String::from_utf8_lossy(&rest[..rest.len().min(256)]);
            error!(
                Invalid,
                "redis-cli would not print {}: paste one reply, whole, from quote to quote",
                Quoted(&place)
            )
        })?;
        bytes.push(byte);
        rest = &rest[width..];
    }
    Ok(bytes)
}
