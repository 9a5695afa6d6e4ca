//! A sparse day. Each tile of 65,536 users is absent, a list of offsets, or plain bits.

use std::ops::Range;
use std::sync::Arc;

use super::Day;
use crate::bitmap::{Bitmap, mask, share};
use crate::kernel::Kernel;
use crate::{Result, memory};

pub(crate) const TILE_BYTES: usize = 8192;
/// With a user to so many bytes, bits take twice the room of a list, and are far quicker to read.
const BYTES_FOR_EACH_USER: usize = 8;

#[derive(Default)]
pub(crate) struct Tiled {
    /// The users of all the tiles that are lists, in order.
    listed: Vec<u32>,
    /// How many of those come before each tile. It is left out if it would outgrow them.
    directory: Vec<u32>,
    stretches: Vec<Stretch>,
    pub count: u64,
    /// How many bytes it would take as plain bits.
    pub strlen: usize,
}

/// Neighbouring tiles of plain bits.
pub(super) struct Stretch {
    /// The byte that it starts at.
    pub start: usize,
    /// The last one has a user.
    pub bytes: Vec<u8>,
}

impl Stretch {
    fn end(&self) -> usize {
        self.start + self.bytes.len()
    }
}

pub(super) fn is_dense(bytes: &[u8]) -> bool {
    !bytes.is_empty() && suit_bits(Kernel::best().count(bytes), bytes.len())
}

pub(super) fn suit_bits(users: u64, bytes: usize) -> bool {
    users >= bytes.div_ceil(BYTES_FOR_EACH_USER) as u64
}

impl Tiled {
    pub fn contains(&self, offset: u32) -> bool {
        let byte = offset as usize / 8;
        match self.stretches_in(&(byte..byte + 1)) {
            [stretch] => stretch.bytes[byte - stretch.start] & mask(offset) != 0,
            _ => self.listed.binary_search(&offset).is_ok(),
        }
    }

    pub fn first_from(&self, offset: u64) -> Option<u64> {
        let earlier = self.listed.partition_point(|&listed| u64::from(listed) < offset);
        let in_stretch = |stretch: &Stretch| {
            let first = stretch.start as u64 * 8;
            Some(first + Bitmap::new(&stretch.bytes).first_set_from(offset.saturating_sub(first))?)
        };
        let later = self.stretches_in(&((offset / 8) as usize..usize::MAX));
        let listed = self.listed.get(earlier).map(|&offset| u64::from(offset));
        listed.into_iter().chain(later.iter().find_map(in_stretch)).min()
    }

    #[inline]
    pub(super) fn listed_in(&self, bytes: &Range<usize>) -> &[u32] {
        &self.listed[self.listed_before(bytes.start)..self.listed_before(bytes.end)]
    }

    #[inline]
    fn listed_before(&self, byte: usize) -> usize {
        let within = match self.directory.get(byte / TILE_BYTES..) {
            _ if byte >= self.strlen => return self.listed.len(),
            Some(&[first, ..]) if byte.is_multiple_of(TILE_BYTES) => return first as usize,
            Some(&[first, end, ..]) => first as usize..end as usize,
            _ if byte == 0 => return 0,
            _ => 0..self.listed.len(),
        };
        within.start + self.listed[within].partition_point(|&offset| (offset as usize / 8) < byte)
    }

    /// Its users in these bytes, if it has no plain bits anywhere.
    #[inline]
    pub(super) fn only_listed_in(&self, bytes: &Range<usize>) -> Option<&[u32]> {
        self.stretches.is_empty().then(|| self.listed_in(bytes))
    }

    fn index(&mut self) -> Result<()> {
        let listed_len = self.listed.last().map_or(0, |&last| last as usize / 8 + 1);
        self.strlen = listed_len.max(self.stretches.last().map_or(0, Stretch::end));
        let tiles = self.strlen.div_ceil(TILE_BYTES);
        if 4 * tiles <= self.listed.len() {
            self.directory = memory::zeroed(tiles + 1)?;
            let mut before = 0;
            for (tile, entry) in self.directory.iter_mut().enumerate().skip(1) {
                // A tile's list is shorter than its bytes, or it would be bits.
                let next = &self.listed[before..self.listed.len().min(before + TILE_BYTES)];
                before += next.partition_point(|&offset| (offset as usize / 8) < tile * TILE_BYTES);
                *entry = before as u32;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn stretches_in(&self, bytes: &Range<usize>) -> &[Stretch] {
        let later =
            &self.stretches[self.stretches.partition_point(|one| one.end() <= bytes.start)..];
        &later[..later.partition_point(|one| one.start < bytes.end)]
    }
}

/// Takes a day's users in order, and keeps each tile in the form that suits it. One call has all
/// the users of any tile that it touches.
#[derive(Default)]
pub(crate) struct TiledBuilder(Tiled);

impl TiledBuilder {
    pub fn add_offsets(&mut self, offsets: &[u32]) -> Result<()> {
        // So few users fill no tile, unless it is a short one.
        let is_short = offsets.last().is_some_and(|&last| (last as usize / 8) < TILE_BYTES);
        if !is_short && self.0.stretches.is_empty() && !suit_bits(offsets.len() as u64, TILE_BYTES)
        {
            self.0.count += offsets.len() as u64;
            return self.new_list(offsets.len()).map(|list| list.copy_from_slice(offsets));
        }
        let mut rest = offsets;
        while let Some(&first) = rest.first() {
            let start = first as usize / 8 / TILE_BYTES * TILE_BYTES;
            let is_in_tile = |&offset: &u32| (offset as usize / 8) < start + TILE_BYTES;
            let tile = rest.split_off(..rest.partition_point(is_in_tile)).unwrap_or_default();
            let len = tile[tile.len() - 1] as usize / 8 + 1 - start;
            if self.suits_bits(tile.len() as u64, start, len) {
                let bytes = self.new_bits(start, len)?;
                tile.iter().for_each(|&offset| bytes[offset as usize / 8 - start] |= mask(offset));
            } else {
                self.new_list(tile.len())?.copy_from_slice(tile);
            }
            self.0.count += tile.len() as u64;
        }
        Ok(())
    }

    /// `start` is the first byte of a tile.
    pub fn add_bytes(&mut self, start: usize, bytes: &[u8]) -> Result<()> {
        let kernel = Kernel::best();
        for (start, tile) in (start..).step_by(TILE_BYTES).zip(bytes.chunks(TILE_BYTES)) {
            let users = kernel.count(tile);
            if users == 0 {
                continue;
            }
            let len = tile.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            if self.suits_bits(users, start, len) {
                self.new_bits(start, len)?.copy_from_slice(&tile[..len]);
            } else {
                kernel.list(tile, start as u32 * 8, self.new_list(users as usize)?);
            }
            self.0.count += users;
        }
        Ok(())
    }

    /// A short tile is judged by its own length only where it can end a day of plain bits.
    fn suits_bits(&self, users: u64, start: usize, len: usize) -> bool {
        suit_bits(users, if start == 0 || self.continues_stretch(start) { len } else { TILE_BYTES })
    }

    fn continues_stretch(&self, start: usize) -> bool {
        self.0.stretches.last().is_some_and(|last| last.end().next_multiple_of(TILE_BYTES) == start)
    }

    fn new_list(&mut self, users: usize) -> Result<&mut [u32]> {
        let listed = &mut self.0.listed;
        let earlier = listed.len();
        memory::reserve(listed, users)?;
        listed.resize(earlier + users, 0);
        Ok(&mut listed[earlier..])
    }

    fn new_bits(&mut self, start: usize, len: usize) -> Result<&mut [u8]> {
        if !self.continues_stretch(start) {
            memory::push(&mut self.0.stretches, Stretch { start, bytes: Vec::new() })?;
        }
        let last = self.0.stretches.len() - 1;
        let stretch = &mut self.0.stretches[last];
        let (earlier, more) = (start - stretch.start, start + len - stretch.end());
        memory::reserve(&mut stretch.bytes, more)?;
        stretch.bytes.resize(earlier + len, 0);
        Ok(&mut stretch.bytes[earlier..])
    }

    pub fn finish<'a>(self) -> Result<Day<'a>> {
        let mut tiled = self.0;
        tiled.listed.shrink_to_fit();
        tiled.stretches.iter_mut().for_each(|stretch| stretch.bytes.shrink_to_fit());
        let is_all_bits = tiled.listed.is_empty() && tiled.stretches.len() == 1;
        if let Some(only) = tiled.stretches.pop_if(|only| is_all_bits && only.start == 0) {
            return Ok(Day::Bits(share(only.bytes)));
        }
        tiled.index()?;
        Ok(if tiled.count == 0 { Day::Empty } else { Day::Tiled(Arc::new(tiled)) })
    }
}
