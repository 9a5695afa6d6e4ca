//! The keys of an RDB file, read from a stream.

use std::io::Read;

use super::Origin;
use super::input::Input;
use super::layout::{self, Kind, Part, Server, TEMPLATES_FROM};
use super::lookalikes::{self, HEADER_LEN};
use crate::error::{Error, ErrorKind, Result, ensure, error};

/// Redis 2.6, which added the checksum. Valkey wrote Redis's versions too until its own 9.
const OLDEST_REDIS: u64 = 5;
/// Redis 8.10 and Valkey 9.1. A later file is read for as long as its records are known.
const NEWEST_REDIS: u64 = 15;
const NEWEST_VALKEY: u64 = 80;

/// Only Dragonfly's .dfs files have these: blocks of records, packed with Zstandard or LZ4.
const DRAGONFLY_BLOCKS: [u8; 2] = [201, 202];
/// The fields that mark the summary among those files, and each shard's part of the keys.
const DRAGONFLY_FIELDS: [&[u8]; 2] = [b"shard-count", b"shard-id"];
/// The RDB version that Dragonfly claims.
const DRAGONFLY_VERSION: u64 = 9;

const HASH_TEMPLATE: u8 = 242;
const SLOT_SIZES: u8 = 244;
const NAMED_FIELD: u8 = 250;
const EXPIRY_MILLISECONDS: u8 = 252;
const SELECT_DB: u8 = 254;
const END: u8 = 255;

/// The key and value of every string in database `db` of an RDB file. Other types are stepped
/// over, and keys past their TTL are kept. The checksum comes last, so read to the end.
///
/// ```
/// // One string key, and no checksum. A real caller opens `dump.rdb`.
/// let file = &b"REDIS0009\x00\x0edau:2026-05-01\x01\x60\xff\0\0\0\0\0\0\0\0"[..];
/// let entries = daybits::rdb::read_rdb(file, 0)?.collect::<daybits::Result<Vec<_>>>()?;
/// assert_eq!(entries, [(b"dau:2026-05-01".to_vec(), vec![0x60])]);
/// # Ok::<(), daybits::Error>(())
/// ```
///
/// # Errors
/// `Corrupt` for a damaged file or an unknown record, and `Io` if reading fails. `Mismatch` for
/// an append-only file, one of Dragonfly's .dfs files, or several files joined into one. After
/// the header, they come from the iterator.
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
    /// Its server and version, if those are newer than any that this reader was written for.
    newer: Option<String>,
    wanted_db: u64,
    db: u64,
    pub origin: Origin,
    /// The Unix time at which the latest key expires. A caller who wants it takes it at each key.
    pub(super) expiry: Option<u64>,
}

impl<R: Read> Rdb<R> {
    pub fn open(file: R, db: u32) -> Result<Self> {
        let mut input = Input::new(file, 256 * 1024);
        if input.is_at_end()? {
            return Err(lookalikes::empty_file());
        }
        let mut header = Vec::new();
        input.raw(HEADER_LEN as u64, &mut header)?;
        let (server, version) =
            lookalikes::read_header(&header).ok_or_else(|| lookalikes::other_file(&header))?;
        let (name, newest) = match server {
            Server::Redis(_) => {
                ensure!(version >= OLDEST_REDIS, Corrupt, "Redis RDB version {version} is too old");
                ("Redis", NEWEST_REDIS)
            }
            Server::Valkey => ("Valkey", NEWEST_VALKEY),
        };
        let newer = (version > newest).then(|| format!("{name} RDB version {version}"));
        let origin = Origin::default();
        Ok(Self { input, server, newer, wanted_db: db.into(), db: 0, origin, expiry: None })
    }

    /// Reads the next key of the wanted database. The caller then reads or skips its value.
    #[inline]
    pub fn next_key(&mut self, key: &mut Vec<u8>) -> Result<Option<Kind>> {
        self.read_to_key(key).map_err(|why| self.blame_version(why))
    }

    #[inline]
    fn read_to_key(&mut self, key: &mut Vec<u8>) -> Result<Option<Kind>> {
        loop {
            let opcode = self.input.byte()?;
            if let Some(kind) = layout::value(opcode, self.server) {
                self.input.string(key)?;
                if self.db == self.wanted_db {
                    return Ok(Some(kind));
                }
                self.origin.note_other_database(self.db);
                self.expiry = None;
                self.input.skip_parts(kind.parts)?;
            } else if opcode == END {
                return self.finish().map(|()| None);
            } else {
                self.read_aside(opcode)?;
            }
        }
    }

    fn read_aside(&mut self, opcode: u8) -> Result<()> {
        match (opcode, self.server) {
            (SELECT_DB, _) => self.db = self.input.length()?,
            (EXPIRY_MILLISECONDS, _) => {
                self.expiry = Some(self.input.big_endian(8)?.swap_bytes() / 1000);
            }
            (NAMED_FIELD, _) => {
                let (mut name, mut value) = (Vec::new(), Vec::new());
                self.input.string(&mut name)?;
                self.input.string(&mut value)?;
                if DRAGONFLY_FIELDS.contains(&name.as_slice()) {
                    return Err(lookalikes::dragonfly_snapshot());
                }
                self.origin.note_field(&name, &value);
            }
            (SLOT_SIZES, _) => {
                self.origin.note_slot(self.input.length()?);
                self.input.skip_parts(&[Part::Length, Part::Length])?;
            }
            (HASH_TEMPLATE, Server::Redis(TEMPLATES_FROM..)) => self.input.skip_template()?,
            (_, Server::Redis(DRAGONFLY_VERSION)) if DRAGONFLY_BLOCKS.contains(&opcode) => {
                return Err(lookalikes::dragonfly_snapshot());
            }
            _ => self.input.skip_parts(layout::aside(opcode, self.server).ok_or_else(|| {
                error!(
                    Corrupt,
                    "RDB record type {opcode} is unknown: the file is damaged, or from a server newer than daybits"
                )
            })?)?,
        }
        Ok(())
    }

    /// Checks the checksum, and that no keys or writes come after it.
    fn finish(&mut self) -> Result<()> {
        let trailer = self.input.verify_checksum()?;
        if lookalikes::starts_commands(&trailer) {
            return Err(lookalikes::append_only(
                "this is an append-only file, and the writes after its snapshot would be left out",
            ));
        }
        // Zeros hold no keys, and neither does the text that a tool prints after a transfer.
        let is_harmless = trailer.is_ascii() || self.input.is_padding(&trailer);
        if lookalikes::has_header(&trailer) || !is_harmless {
            return Err(lookalikes::joined_files());
        }
        Ok(())
    }

    /// What looks like damage in a newer file is more likely a record that has changed.
    #[cold]
    fn blame_version(&self, why: Error) -> Error {
        match &self.newer {
            Some(version) if why.kind() == ErrorKind::Corrupt => {
                error!(Corrupt, "{version} is newer than daybits, which could not read it: {why}")
            }
            _ => why,
        }
    }

    #[inline]
    pub fn string(&mut self, value: &mut Vec<u8>) -> Result<()> {
        self.input.string(value)
    }

    pub fn skip_value(&mut self, kind: Kind) -> Result<()> {
        self.input.skip_parts(kind.parts).map_err(|why| self.blame_version(why))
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
