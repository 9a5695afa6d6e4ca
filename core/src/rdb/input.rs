//! The lengths and strings that every record is built from, read from a stream.

use std::collections::HashMap;
use std::io::{self, Read};

use super::lookalikes::{HEADER_LEN, has_header, starts_commands};
use crate::bitmap::MAX_BYTES;
use crate::error::{Error, Result, ensure, error};
use crate::memory;
use crate::saved::{CRC64, Tables};

/// BITFIELD can leave a value eight bytes longer than a client may send.
const MAX_STRING: u64 = MAX_BYTES as u64 + 8;
/// Three bytes of LZF stand for at most 264.
const MAX_LZF_RATIO: u64 = 88;

const PAGE: usize = 4096;

/// A buffered stream that checksums what has been consumed.
pub(super) struct Input<R> {
    reader: R,
    buffer: Box<[u8]>,
    at: usize,
    filled: usize,
    /// How many bytes came before the buffer.
    consumed: u64,
    /// Covers the bytes before the buffer.
    digest: crc::Digest<'static, u64, Tables>,
    /// How many fields each hash template has.
    pub template_sizes: HashMap<u64, u64>,
}

enum Prefix {
    Length(u64),
    /// A little-endian integer of this many bytes, which stands for its decimal text.
    Integer(usize),
    Lzf,
}

impl<R: Read> Input<R> {
    pub fn new(reader: R, buffer_size: usize) -> Self {
        let buffer = vec![0; buffer_size].into();
        Self {
            reader,
            buffer,
            at: 0,
            filled: 0,
            consumed: 0,
            digest: CRC64.digest(),
            template_sizes: HashMap::new(),
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        ensure!(self.read_more()?, Corrupt, "the data ends early: it was cut short or is damaged");
        Ok(())
    }

    /// Whether there was more.
    fn read_more(&mut self) -> Result<bool> {
        self.consumed += self.filled as u64;
        self.digest.update(&self.buffer[..self.filled]);
        (self.at, self.filled) = (0, 0);
        self.filled = loop {
            match self.reader.read(&mut self.buffer) {
                Err(why) if why.kind() == io::ErrorKind::Interrupted => (),
                read => break read.map_err(Error::from_io)?,
            }
        };
        Ok(self.filled > 0)
    }

    pub fn is_at_end(&mut self) -> Result<bool> {
        Ok(self.at == self.filled && !self.read_more()?)
    }

    /// Hands the next `len` bytes to `use_part`, as they arrive.
    #[inline]
    fn stream(
        &mut self,
        mut len: u64,
        mut use_part: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        while len > 0 {
            if self.at == self.filled {
                self.refill()?;
            }
            let part = len.min((self.filled - self.at) as u64) as usize;
            use_part(&self.buffer[self.at..][..part])?;
            self.at += part;
            len -= part as u64;
        }
        Ok(())
    }

    pub fn skip(&mut self, len: u64) -> Result<()> {
        self.stream(len, |_| Ok(()))
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        if self.at == self.filled {
            self.refill()?;
        }
        self.at += 1;
        Ok(self.buffer[self.at - 1])
    }

    pub fn big_endian(&mut self, len: usize) -> Result<u64> {
        (0..len).try_fold(0, |value, _| Ok(value << 8 | u64::from(self.byte()?)))
    }

    #[inline]
    fn prefix(&mut self) -> Result<Prefix> {
        Ok(match self.byte()? {
            first @ 0x00..=0x3f => Prefix::Length(first.into()),
            first @ 0x40..=0x7f => {
                Prefix::Length(u64::from(first & 0x3f) << 8 | self.big_endian(1)?)
            }
            0x80 => Prefix::Length(self.big_endian(4)?),
            0x81 => Prefix::Length(self.big_endian(8)?),
            first @ 0xc0..=0xc2 => Prefix::Integer(1 << (first & 3)),
            0xc3 => Prefix::Lzf,
            first => {
                return Err(error!(Corrupt, "{first:#04x} starts no length: the data is damaged"));
            }
        })
    }

    pub fn length(&mut self) -> Result<u64> {
        match self.prefix()? {
            Prefix::Length(length) => Ok(length),
            _ => {
                Err(error!(Corrupt, "a string stands where a length belongs: the data is damaged"))
            }
        }
    }

    /// Replaces `out` with the next string.
    #[inline]
    pub fn string(&mut self, out: &mut Vec<u8>) -> Result<()> {
        match self.prefix()? {
            Prefix::Length(length) => self.raw(length, out)?,
            Prefix::Integer(bytes) => {
                let value = self.big_endian(bytes)?.swap_bytes() as i64 >> (64 - 8 * bytes);
                *out = value.to_string().into_bytes();
            }
            Prefix::Lzf => {
                let packed = self.length()?;
                let full = self.length()?;
                check_size(full)?;
                self.raw(packed, out)?;
                *out = unpack(out, full)?;
            }
        }
        Ok(())
    }

    pub fn skip_string(&mut self) -> Result<()> {
        let len = match self.prefix()? {
            Prefix::Length(length) => length,
            Prefix::Integer(bytes) => bytes as u64,
            Prefix::Lzf => (self.length()?, self.length()?).0,
        };
        self.skip(len)
    }

    /// Memory grows with the bytes that arrive, not with the length that is claimed.
    #[inline]
    pub fn raw(&mut self, len: u64, out: &mut Vec<u8>) -> Result<()> {
        check_size(len)?;
        out.clear();
        self.stream(len, |part| {
            memory::reserve(out, part.len())?;
            out.extend_from_slice(part);
            Ok(())
        })
    }

    /// Reads the closing checksum, and returns the start of whatever follows it.
    ///
    /// Servers with checksums turned off write zero. That counts only at the very end, or before
    /// what is known to be added there: damage can lead into the zeros of a bitmap.
    pub fn verify_checksum(&mut self) -> Result<Vec<u8>> {
        let mut digest = self.digest.clone();
        digest.update(&self.buffer[..self.at]);
        let stored = self.big_endian(8)?.swap_bytes();
        let mut trailer = Vec::new();
        while trailer.len() < PAGE + HEADER_LEN && !self.is_at_end()? {
            trailer.push(self.byte()?);
        }
        ensure!(
            stored == digest.finalize() || stored == 0 && self.is_known_trailer(&trailer),
            Corrupt,
            "the checksum is wrong: the data was altered, perhaps by being handled as text"
        );
        Ok(trailer)
    }

    fn is_known_trailer(&self, trailer: &[u8]) -> bool {
        // `redis-cli --rdb -` cannot cut off the mark that ends a transfer.
        let is_mark = trailer.len() == 40 && trailer.iter().all(u8::is_ascii_hexdigit);
        self.is_padding(trailer) || is_mark || starts_commands(trailer) || has_header(trailer)
    }

    /// Whether the trailer that was just read only fills the file's last page.
    pub fn is_padding(&self, trailer: &[u8]) -> bool {
        // Dragonfly fills it with whatever its buffer held.
        let ends_a_page = self.consumed.is_multiple_of(PAGE as u64);
        trailer.len() < PAGE && (ends_a_page || trailer.iter().all(|&byte| byte == 0))
    }
}

fn check_size(len: u64) -> Result<()> {
    ensure!(
        len <= MAX_STRING,
        Limit,
        "a string claims {len} bytes, past the limit of {MAX_STRING}"
    );
    Ok(())
}

fn unpack(packed: &[u8], full: u64) -> Result<Vec<u8>> {
    let damaged =
        || error!(Corrupt, "{} packed bytes do not unpack to the {full} claimed", packed.len());
    if full > packed.len() as u64 * MAX_LZF_RATIO {
        return Err(damaged());
    }
    // The decoder aborts when it cannot allocate, so find out first.
    memory::check_room(full as usize)?;
    let bytes = lzf::decompress(packed, full as usize).ok();
    bytes.filter(|bytes| bytes.len() as u64 == full).ok_or_else(damaged)
}
