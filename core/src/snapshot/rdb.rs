//! The keys of an RDB file, read from a stream.

use std::io::Read;

use super::input::Input;
use super::layout::{self, Kind, Server};
use crate::error::{Result, ensure, error};
use crate::words::decimal;

/// Redis 2.6, which added the checksum, to Redis 8.8. Valkey wrote these too until its version 9.
const REDIS_VERSIONS: std::ops::RangeInclusive<u64> = 5..=14;
const VALKEY_VERSION: u64 = 80;
const SELECT_DB: u8 = 254;
const END: u8 = 255;

/// The key and value of every string in database `db` of an RDB file. Other types are stepped
/// over, and keys past their TTL are kept. The checksum comes last, so read to the end.
///
/// # Errors
/// `Corrupt` for a damaged file or an unknown record, and `Interrupted` if reading fails. After the
/// header, they come from the iterator.
pub fn read_rdb<R: Read>(
    file: R,
    db: u32,
) -> Result<impl Iterator<Item = Result<(Vec<u8>, Vec<u8>)>> + use<R>> {
    let mut open = Some(Rdb::open(file, db)?);
    Ok(std::iter::from_fn(move || {
        let next = open.as_mut()?.next_string().transpose();
        open.take_if(|_| !matches!(next, Some(Ok(_))));
        next
    }))
}

pub(crate) struct Rdb<R> {
    input: Input<R>,
    server: Server,
    wanted_db: u64,
    db: u64,
}

impl<R: Read> Rdb<R> {
    pub fn open(file: R, db: u32) -> Result<Self> {
        let mut input = Input::new(file, 256 * 1024);
        let mut header = Vec::new();
        input.raw(9, &mut header)?;
        let version = |name: &[u8]| header.strip_prefix(name).and_then(decimal);
        let (server, version, is_known) = match (version(b"REDIS"), version(b"VALKEY")) {
            (Some(version), _) => (Server::Redis, version, REDIS_VERSIONS.contains(&version)),
            (_, Some(version)) => (Server::Valkey, version, version == VALKEY_VERSION),
            _ => {
                return Err(error!(
                    Corrupt,
                    "this is no RDB file: it starts with \"{}\", not REDIS or VALKEY. If it is compressed, unpack it",
                    header.escape_ascii()
                ));
            }
        };
        ensure!(
            is_known,
            Corrupt,
            "{server:?} RDB version {version} is unknown: daybits reads the files of Redis up to 8.8 and Valkey up to 9"
        );
        Ok(Self { input, server, wanted_db: db.into(), db: 0 })
    }

    /// Reads the next key of the wanted database. The caller then reads or skips its value.
    #[inline]
    pub fn next_key(&mut self, key: &mut Vec<u8>) -> Result<Option<Kind>> {
        loop {
            let opcode = self.input.byte()?;
            if let Some(kind) = layout::value(opcode, self.server) {
                self.input.string(key)?;
                if self.db == self.wanted_db {
                    return Ok(Some(kind));
                }
                self.skip_value(kind)?;
                continue;
            }
            match (opcode, layout::aside(opcode, self.server)) {
                (_, Some(parts)) => self.input.skip_parts(parts)?,
                (SELECT_DB, _) => self.db = self.input.length()?,
                (END, _) => return self.input.verify_checksum().map(|()| None),
                _ => {
                    return Err(error!(
                        Corrupt,
                        "RDB record type {opcode} is unknown: the file is damaged, or from a server newer than daybits"
                    ));
                }
            }
        }
    }

    #[inline]
    pub fn string(&mut self, value: &mut Vec<u8>) -> Result<()> {
        self.input.string(value)
    }

    pub fn skip_value(&mut self, kind: Kind) -> Result<()> {
        self.input.skip_parts(kind.parts)
    }

    fn next_string(&mut self) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
        let mut key = Vec::new();
        let mut value = Vec::new();
        while let Some(kind) = self.next_key(&mut key)? {
            if kind.is_string() {
                return self.string(&mut value).map(|()| Some((key, value)));
            }
            self.skip_value(kind)?;
        }
        Ok(None)
    }
}
