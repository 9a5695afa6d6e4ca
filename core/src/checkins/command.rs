//! The one command that check-ins send: compare some keys, and write if they are as expected.
//! A read is the same command with an expectation that cannot be met.

use std::collections::BTreeMap;

use super::board::{BoardRequest, Question};
use crate::Date;
use crate::bitmap::Bitmap;
use crate::error::{Quoted, Result, error, escaped};
use crate::ids::Id;
use crate::keys::KeyPattern;
use crate::words::decimal;

const SCRIPT: &str = include_str!("script.lua");
const DAY_SECONDS: u64 = 86_400;

/// A command for Redis. Send its [`arguments`](Self::arguments), and give the reply's bytes to
/// the task. It is safe to send twice.
#[derive(Clone, Debug, Default)]
pub struct Command {
    keys: Vec<Vec<u8>>,
    /// How many of the keys are compared. The others are only written.
    compared: usize,
    expected: Vec<u8>,
    writes: Vec<(usize, Change)>,
    /// The board's key, and what to do there.
    board: Option<(Vec<u8>, BoardRequest)>,
}

/// Keys and their values, for a store that applies commands itself.
pub(super) type Values = BTreeMap<Vec<u8>, Vec<u8>>;

#[derive(Clone, Debug)]
pub(super) enum Change {
    SetBit(u32),
    /// It makes no key, and makes none longer.
    ClearBit(u32),
    Set(Vec<u8>),
    Delete,
    /// Keeps the key for at least so many more days. It never shortens a time to live.
    Keep(u32),
    /// The same, but a key that has no time to live gets none.
    Extend(u32),
    /// Takes its time to live away.
    Persist,
}

/// A bit of a key, under the name that Redis has for it.
pub(super) struct Bit {
    pub key: Vec<u8>,
    pub offset: u32,
}

impl Bit {
    pub fn locate(keys: &KeyPattern, date: Date, uid: Id) -> Result<Self> {
        let (name, offset) = keys.name_and_bit(date, uid)?;
        Ok(Self { key: keys.stored_name(&name)?, offset })
    }
}

pub(super) enum Reply<'r> {
    Applied,
    /// The value of each compared key.
    Found(Vec<&'r [u8]>),
}

impl Command {
    pub(super) const APPLIED: &[u8] = b"+";

    /// Adds a key to compare. `None` asks for its value, since nothing equals it.
    pub(super) fn compare(&mut self, key: Vec<u8>, value: Option<&[u8]>) {
        debug_assert_eq!(self.compared, self.keys.len());
        self.keys.push(key);
        self.compared += 1;
        value.inspect(|value| frame(&mut self.expected, value));
    }

    pub(super) fn write(&mut self, key: &[u8], change: Change) {
        let index = self.keys.iter().position(|known| known == key).unwrap_or_else(|| {
            self.keys.push(key.into());
            self.keys.len() - 1
        });
        self.writes.push((index, change));
    }

    pub(super) fn ask_board(&mut self, key: Vec<u8>, request: BoardRequest) {
        self.board = Some((key, request));
    }

    /// Sets a bit, and keeps its key for so many days.
    pub(super) fn set_bit(&mut self, bit: &Bit, kept_days: Option<u32>) {
        self.write(&bit.key, Change::SetBit(bit.offset));
        if let Some(days) = kept_days {
            self.write(&bit.key, Change::Keep(days));
        }
    }

    /// One command with all of their writes, in order. Only one of them may compare keys.
    pub(super) fn joined(commands: Vec<Self>) -> Self {
        let mut joined = Self::default();
        if let Some(Self { keys, compared, expected, .. }) =
            commands.iter().find(|one| one.compares())
        {
            joined = Self {
                keys: keys[..*compared].into(),
                compared: *compared,
                expected: expected.clone(),
                ..joined
            };
        }
        for Self { keys, writes, .. } in commands {
            writes.into_iter().for_each(|(index, change)| joined.write(&keys[index], change));
        }
        joined
    }

    pub(super) fn prefixed(mut self, prefix: &str) -> Self {
        let board = self.board.as_mut().map(|(key, _)| key);
        for key in self.keys.iter_mut().chain(board).filter(|_| !prefix.is_empty()) {
            key.splice(..0, prefix.bytes());
        }
        self
    }

    pub(super) fn compares(&self) -> bool {
        self.compared > 0
    }

    pub(super) fn compared_keys(&self) -> &[Vec<u8>] {
        &self.keys[..self.compared]
    }

    pub(super) fn has_writes(&self) -> bool {
        !self.writes.is_empty() || matches!(self.board, Some((_, BoardRequest::Post { .. })))
    }

    pub(super) fn board(&self) -> Option<(&[u8], &BoardRequest)> {
        self.board.as_ref().map(|(key, request)| (&key[..], request))
    }

    pub(super) fn question(&self) -> Option<&Question> {
        if let Some((_, BoardRequest::Ask(question))) = &self.board { Some(question) } else { None }
    }

    /// The words of the command, from `EVAL` on. The fourth is a key, by which a cluster routes it.
    /// It carries its script, so no server ever lacks that.
    pub fn arguments(&self) -> Vec<Vec<u8>> {
        let number = |number: u64| number.to_string().into_bytes();
        let seconds = |days: u32| number(u64::from(days) * DAY_SECONDS);
        let (board_key, board_request) = self.board().unzip();
        let script = board_request.map_or_else(|| SCRIPT.into(), |request| request.script(SCRIPT));
        let key_count = self.keys.len() + usize::from(board_key.is_some());
        let mut words = vec!["EVAL".into(), script.into(), number(key_count as u64)];
        words.extend(self.keys.iter().cloned().chain(board_key.map(Vec::from)));
        words.extend([number(self.compared as u64), self.expected.clone()]);
        for (index, change) in &self.writes {
            let (action, argument) = match change {
                Change::SetBit(offset) => ("bit", number((*offset).into())),
                Change::ClearBit(offset) => ("clear", number((*offset).into())),
                Change::Set(value) => ("set", value.clone()),
                Change::Delete => ("delete", Vec::new()),
                Change::Keep(days) => ("keep", seconds(*days)),
                Change::Extend(days) => ("extend", seconds(*days)),
                Change::Persist => ("persist", Vec::new()),
            };
            words.extend([action.into(), number(*index as u64 + 1), argument]);
        }
        words.extend(board_request.into_iter().flat_map(BoardRequest::arguments).map(Vec::from));
        words
    }

    /// The script's reply if these values are not the ones that it expects.
    pub(super) fn mismatch(&self, values: &Values) -> Option<Vec<u8>> {
        let mut reply = vec![b'='];
        for key in self.compared_keys() {
            frame(&mut reply, values.get(key).map_or(&[], Vec::as_slice));
        }
        (reply[1..] != self.expected).then_some(reply)
    }

    /// Makes the writes as the script does, but for their times to live.
    pub(super) fn apply(&self, values: &mut Values) -> Result<()> {
        for (index, change) in &self.writes {
            let key = &self.keys[*index];
            match change {
                Change::SetBit(offset) => {
                    Bitmap::new(values.entry(key.clone()).or_default()).setbit(*offset, true)?;
                }
                Change::ClearBit(offset) => {
                    let value = values.get_mut(key).map(Bitmap::new);
                    if let Some(mut value) = value.filter(|value| value.getbit(*offset)) {
                        value.setbit(*offset, false)?;
                    }
                }
                Change::Delete => drop(values.remove(key)),
                Change::Set(value) => drop(values.insert(key.clone(), value.clone())),
                Change::Keep(_) | Change::Extend(_) | Change::Persist => (),
            }
        }
        Ok(())
    }

    pub(super) fn read_reply<'r>(&self, reply: &'r [u8]) -> Result<Reply<'r>> {
        let unexpected = || {
            let text = String::from_utf8_lossy(reply);
            error!(Invalid, "{} is no reply to this command: read it as bytes", Quoted(&text))
        };
        match reply {
            Self::APPLIED => Ok(Reply::Applied),
            [b'!', problem @ ..] => {
                Err(error!(Mismatch, "check-ins need bitmaps, but the key {}", escaped(problem)))
            }
            [b'=', framed @ ..] => {
                let values = unframe(framed).filter(|values| values.len() == self.compared);
                values.map(Reply::Found).ok_or_else(unexpected)
            }
            _ => Err(unexpected()),
        }
    }
}

/// Appends a value as the script does: its length, a colon and its bytes.
pub(super) fn frame(out: &mut Vec<u8>, value: &[u8]) {
    out.extend(value.len().to_string().bytes());
    out.push(b':');
    out.extend_from_slice(value);
}

pub(super) fn unframe(mut framed: &[u8]) -> Option<Vec<&[u8]>> {
    let mut values = Vec::new();
    while !framed.is_empty() {
        let colon = framed.iter().position(|&byte| byte == b':')?;
        let len = decimal(&framed[..colon])?.try_into().ok()?;
        let (value, rest) = framed[colon + 1..].split_at_checked(len)?;
        values.push(value);
        framed = rest;
    }
    Some(values)
}
