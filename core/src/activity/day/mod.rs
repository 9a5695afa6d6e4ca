//! One day's users, in the form that suits them.
//!
//! A value from Redis stays as it came. A day that daybits builds is plain bits if it is dense, and
//! otherwise [`Tiled`], whose size follows its users and not its highest offset.

mod combine;
mod saved;
mod tiled;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use tiled::{TILE_BYTES, TiledBuilder};

use self::tiled::Tiled;
use crate::bitmap::{Bitmap, MAX_BYTES, SharedBitmap, share};
use crate::kernel::{Gate, Kernel, Or};
use crate::{Result, memory};

/// Fewer bytes than this take less room than any list.
const SHORT_DAY: usize = 64;

#[derive(Clone, Default)]
pub(crate) enum Day<'a> {
    #[default]
    Empty,
    Bits(SharedBitmap<'a>),
    Tiled(Arc<Tiled>),
}

/// The bytes are used where they are.
impl<'a> From<SharedBitmap<'a>> for Day<'a> {
    fn from(bits: SharedBitmap<'a>) -> Self {
        Self::Bits(bits)
    }
}

impl<'a> Day<'a> {
    /// From offsets in any order, which may repeat.
    pub fn from_offsets(mut offsets: Vec<u32>) -> Result<Self> {
        // Setting bits sorts many users faster than comparing them does.
        let highest = offsets.iter().max().map_or(0, |&highest| highest as usize);
        if highest / 128 < offsets.len() {
            return Self::from_bytes(Bitmap::from_offsets(&offsets)?.into_bytes());
        }
        sort(&mut offsets)?;
        offsets.dedup();
        Self::from_sorted(&offsets)
    }

    /// From offsets that rise.
    pub fn from_sorted(offsets: &[u32]) -> Result<Self> {
        let mut builder = TiledBuilder::default();
        builder.add_offsets(offsets)?;
        builder.finish()
    }

    /// From plain bits, which are kept only if they are dense.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        if (1..SHORT_DAY).contains(&bytes.len()) || tiled::is_dense(&bytes) {
            return Ok(Self::Bits(share(bytes)));
        }
        let mut builder = TiledBuilder::default();
        builder.add_bytes(0, &bytes)?;
        builder.finish()
    }

    /// Its plain bits, if that is its form.
    #[inline]
    pub fn bits(&self) -> Option<&[u8]> {
        match self {
            Self::Empty => Some(&[]),
            Self::Bits(bits) => Some(bits.as_bytes()),
            Self::Tiled(_) => None,
        }
    }

    /// How many bytes it takes as plain bits.
    #[inline]
    pub fn strlen(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Bits(bits) => bits.strlen(),
            Self::Tiled(tiled) => tiled.strlen,
        }
    }

    /// How many users it has, if that is known without reading it.
    pub fn known_count(&self) -> Option<u64> {
        match self {
            Self::Empty => Some(0),
            Self::Bits(_) => None,
            Self::Tiled(tiled) => Some(tiled.count),
        }
    }

    pub fn bitcount(&self) -> u64 {
        self.known_count().unwrap_or_else(|| self.count_in(0..self.strlen()))
    }

    pub fn getbit(&self, offset: u32) -> bool {
        match self {
            Self::Empty => false,
            Self::Bits(bits) => bits.getbit(offset),
            Self::Tiled(tiled) => tiled.contains(offset),
        }
    }

    pub fn first_set_from(&self, offset: u64) -> Option<u64> {
        match self {
            Self::Empty => None,
            Self::Bits(bits) => bits.first_set_from(offset),
            Self::Tiled(tiled) => tiled.first_from(offset),
        }
    }

    /// The plain bits and the listed offsets that lie in these bytes. Each run of bits comes with
    /// the byte that it starts at.
    #[inline]
    fn parts(&self, bytes: Range<usize>) -> (impl Iterator<Item = (usize, &[u8])>, &[u32]) {
        let (stretches, listed) = match self {
            Self::Tiled(tiled) => (tiled.stretches_in(&bytes), tiled.listed_in(&bytes)),
            _ => (&[][..], &[][..]),
        };
        let stretches = stretches.iter().map(|stretch| (stretch.start, &stretch.bytes[..]));
        let clip = move |(start, bits): (usize, _)| {
            let first = bytes.start.max(start);
            let end = bytes.end.min(start + <[u8]>::len(bits));
            (first < end).then(|| (first, &bits[first - start..end - start]))
        };
        (self.bits().map(|bits| (0, bits)).into_iter().chain(stretches).filter_map(clip), listed)
    }

    /// Its plain bits in these bytes, if they are all that it has there and start at the first.
    #[inline]
    pub fn bits_in(&self, bytes: Range<usize>) -> Option<&[u8]> {
        if let Some(bits) = self.bits() {
            return Some(bits.get(bytes.start..bytes.end.min(bits.len())).unwrap_or_default());
        }
        let (mut runs, []) = self.parts(bytes.clone()) else { return None };
        match (runs.next(), runs.next()) {
            (None, _) => Some(&[]),
            (Some((start, bits)), None) if start == bytes.start => Some(bits),
            _ => None,
        }
    }

    pub fn count_in(&self, bytes: Range<usize>) -> u64 {
        let (runs, listed) = self.parts(bytes);
        runs.map(|(_, bits)| Kernel::best().count(bits)).sum::<u64>() + listed.len() as u64
    }

    pub fn has_users_in(&self, bytes: Range<usize>) -> bool {
        let (mut runs, listed) = self.parts(bytes);
        !listed.is_empty() || runs.any(|(_, bits)| Kernel::best().skip(bits, 0).is_some())
    }

    /// Its offsets in these bytes, in order. The bytes are few enough to need no check of memory.
    #[inline]
    pub fn offsets_in(&self, bytes: Range<usize>) -> Cow<'_, [u32]> {
        let listed =
            if let Self::Tiled(tiled) = self { tiled.only_listed_in(&bytes) } else { None };
        listed.map_or_else(|| self.list_bits_in(bytes), Cow::from)
    }

    fn list_bits_in(&self, bytes: Range<usize>) -> Cow<'_, [u32]> {
        let kernel = Kernel::best();
        let (runs, mut listed) = self.parts(bytes.start..bytes.end.min(MAX_BYTES));
        let mut offsets = Vec::new();
        for (start, bits) in runs {
            let earlier = listed.partition_point(|&offset| (offset as usize / 8) < start);
            offsets.extend(listed.split_off(..earlier).unwrap_or_default());
            let written = offsets.len();
            offsets.resize(written + kernel.count(bits) as usize, 0);
            kernel.list(bits, start as u32 * 8, &mut offsets[written..]);
        }
        if offsets.is_empty() {
            return listed.into();
        }
        offsets.extend(listed);
        offsets.into()
    }

    /// Its offsets in order, a tile's at a time. Tiles that have none are passed over.
    pub fn pages(&self) -> impl Iterator<Item = Cow<'_, [u32]>> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let page = self.page_from(next)?;
            next = u64::from(*page.last()?) + 1;
            Some(page)
        })
    }

    /// The offsets of the first tile that has any from this one on, which starts a tile or follows
    /// a tile's last.
    pub fn page_from(&self, offset: u64) -> Option<Cow<'_, [u32]>> {
        let first = u32::try_from(self.first_set_from(offset)?).ok()? as usize / 8;
        Some(self.offsets_in(first..(first / TILE_BYTES + 1) * TILE_BYTES))
    }

    /// Folds it into a row that starts at the byte `start`. The gate must be one that a zero leaves
    /// alone, so that only the bytes of its users are touched.
    pub fn fold_into<G: Gate>(&self, gate: G, start: usize, row: &mut [u8]) {
        debug_assert!(G::IGNORES_ZEROS);
        let (runs, listed) = self.parts(start..start + row.len());
        for (first, bits) in runs {
            Kernel::best().apply(gate, &mut row[first - start..][..bits.len()], bits);
        }
        for &offset in listed {
            let byte = &mut row[offset as usize / 8 - start];
            *byte = G::apply(*byte, crate::bitmap::mask(offset));
        }
    }

    /// As plain bits, which are built if need be.
    pub fn to_bits(&self) -> Result<SharedBitmap<'a>> {
        match self {
            Self::Bits(bits) => Ok(bits.clone()),
            _ => Self::union(std::slice::from_ref(self), self.strlen()).map(share),
        }
    }

    /// The users of any of these days, within `size` bytes.
    pub fn union(days: &[Self], size: usize) -> Result<Bitmap> {
        let longest = days.iter().map(Self::strlen).max().unwrap_or(0);
        let mut bytes = memory::zeroed(longest.min(size))?;
        days.iter().for_each(|day| day.fold_into(Or, 0, &mut bytes));
        Ok(Bitmap::new(bytes))
    }
}

fn sort(offsets: &mut [u32]) -> Result<()> {
    const FEW: usize = 48;
    if offsets.len() <= FEW {
        offsets.sort_unstable();
    } else {
        // It takes a copy of them.
        memory::check_room(size_of_val(offsets))?;
        radsort::sort(offsets);
    }
    Ok(())
}
