//! Text whose offsets, views and UTF-8 are still to be checked.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, GenericStringArray, OffsetSizeTrait, StringViewArray};
use arrow_buffer::{Buffer, NullBuffer, OffsetBuffer, ScalarBuffer, ToByteSlice};
use arrow_data::{ByteView, MAX_INLINE_VIEW_LEN};
use simdutf8::basic::from_utf8;

use super::malformed;
use crate::error::Result;
use crate::frames::clock::invalid;

/// A view starts with its cell's length. A short cell's bytes follow in the view itself.
const LENGTH_BYTES: usize = 4;
/// The bits of a short view that are set only by text outside ASCII.
const HIGH_BITS: u128 = 0x8080_8080_8080_8080_8080_8080 << 32;
/// A message shows no more of a cell than this.
const SHOWN_BYTES: usize = 60;

pub trait Texts: Send + Sync {
    /// A cell's bytes, unless they lie outside their buffer.
    fn bytes(&self, row: usize) -> Option<&[u8]>;

    /// These rows with no copy, if a quick check of all their cells, null or not, finds no flaw.
    fn borrow(&self, start: usize, len: usize, nulls: Option<NullBuffer>) -> Option<ArrayRef>;

    fn text(&self, row: usize) -> Result<&str> {
        let bytes = self.bytes(row).ok_or_else(|| malformed("the text lies outside its buffer"))?;
        str::from_utf8(bytes).map_err(|_| {
            let shown = bytes[..bytes.len().min(SHOWN_BYTES)].escape_ascii();
            invalid(format!(
                "b'{shown}' is not UTF-8: decode the column from its own encoding. In pyarrow, that is [cell.decode(\"latin-1\") for cell in column.cast(\"binary\").to_pylist()] for Latin-1"
            ))
        })
    }
}

/// Each cell runs from its offset to the next.
pub struct Offsets<O: OffsetSizeTrait>(pub (ScalarBuffer<O>, Buffer));

impl<O: OffsetSizeTrait> Texts for Offsets<O> {
    fn bytes(&self, row: usize) -> Option<&[u8]> {
        let (offsets, bytes) = &self.0;
        bytes.get(offsets[row].to_usize()?..offsets[row + 1].to_usize()?)
    }

    fn borrow(&self, start: usize, len: usize, nulls: Option<NullBuffer>) -> Option<ArrayRef> {
        let (offsets, bytes) = &self.0;
        let offsets = offsets.slice(start, len + 1);
        let first = offsets[0].to_usize()?;
        let all = bytes.get(first..offsets[len].to_usize()?)?;
        let parts_no_letter = |text: &str| {
            offsets.iter().all(|offset| text.is_char_boundary(offset.as_usize() - first))
        };
        let is_sound =
            never_fall(&offsets) && (all.is_ascii() || from_utf8(all).is_ok_and(parts_no_letter));
        // SAFETY: the offsets are in order and within the bytes, and each cell is UTF-8.
        is_sound.then(|| unsafe {
            let offsets = OffsetBuffer::new_unchecked(offsets);
            Arc::new(GenericStringArray::new_unchecked(offsets, bytes.clone(), nulls)) as ArrayRef
        })
    }
}

/// It looks for a sign bit in any offset or step, which vectorises where a comparison does not.
fn never_fall<O: OffsetSizeTrait>(offsets: &[O]) -> bool {
    let steps =
        offsets.iter().zip(&offsets[1..]).map(|(from, to)| (from.as_usize(), to.as_usize()));
    steps.fold(0, |signs, (from, to)| signs | to | to.wrapping_sub(from)).cast_signed() >= 0
}

/// Each cell is in its view, or else in the buffer that its view names.
pub struct Views(pub (ScalarBuffer<u128>, Arc<[Buffer]>));

impl Texts for Views {
    fn bytes(&self, row: usize) -> Option<&[u8]> {
        let (views, buffers) = &self.0;
        let view = ByteView::from(views[row]);
        match view.length <= MAX_INLINE_VIEW_LEN {
            true => views[row].to_byte_slice()[LENGTH_BYTES..].get(..view.length as usize),
            false => buffers.get(view.buffer_index as usize)?.get(range_of(view)),
        }
    }

    fn borrow(&self, start: usize, len: usize, nulls: Option<NullBuffer>) -> Option<ArrayRef> {
        let (views, buffers) = &self.0;
        let views = views.slice(start, len);
        if !are_short_ascii(&views) && !are_short_utf8(&views) {
            check_views(&views, buffers)?;
        }
        // SAFETY: each view's bytes are within its buffer, and are UTF-8.
        Some(Arc::new(unsafe { StringViewArray::new_unchecked(views, Arc::clone(buffers), nulls) }))
    }
}

fn range_of(view: ByteView) -> Range<usize> {
    view.offset as usize..view.offset as usize + view.length as usize
}

fn are_short_ascii(views: &[u128]) -> bool {
    let (mut bits, mut signs) = (0, 0);
    for &view in views {
        bits |= view;
        signs |= i64::from(MAX_INLINE_VIEW_LEN) - i64::from(view as u32);
    }
    bits & HIGH_BITS == 0 && signs >= 0
}

/// Short cells are checked where they lie. Their lengths are ASCII, and so part them, unless what
/// pads a cell goes on with its last letter.
fn are_short_utf8(views: &[u128]) -> bool {
    let bytes = views.to_byte_slice();
    let ends_cleanly = |view: &[u8; 16]| {
        let len = u32::from_le_bytes([view[0], view[1], view[2], view[3]]);
        let next = || view[(LENGTH_BYTES + len as usize) % view.len()];
        len <= MAX_INLINE_VIEW_LEN && !matches!(next(), 0x80..0xc0)
    };
    bytes.as_chunks().0.iter().all(ends_cleanly) && from_utf8(bytes).is_ok()
}

/// UTF-8 is checked far faster in long stretches than cell by cell. So short cells are copied end
/// to end, with their lengths between them, and long cells that adjoin are checked as one.
fn check_views(views: &[u128], buffers: &[Buffer]) -> Option<()> {
    let mut short_cells = Vec::new();
    let (mut buffer_index, mut stretch) = (0, 0..0);
    let mut buffer = buffers.first().map_or(&[][..], Buffer::as_slice);
    for &bits in views {
        let view = ByteView::from(bits);
        if view.length <= MAX_INLINE_VIEW_LEN {
            if bits & HIGH_BITS != 0 {
                let end = short_cells.len() + LENGTH_BYTES + view.length as usize;
                short_cells.extend_from_slice(&bits.to_le_bytes());
                short_cells.truncate(end);
            }
            continue;
        }
        let cell = range_of(view);
        if (view.buffer_index, cell.start) != (buffer_index, stretch.end) {
            check_utf8(buffer.get(stretch)?)?;
            buffer_index = view.buffer_index;
            buffer = buffers.get(buffer_index as usize)?;
            stretch = cell.clone();
        }
        let starts_within_a_letter = matches!(buffer.get(cell.start)?, 0x80..0xc0);
        if starts_within_a_letter {
            return None;
        }
        stretch.end = cell.end;
    }
    check_utf8(buffer.get(stretch)?).and(check_utf8(&short_cells))
}

fn check_utf8(bytes: &[u8]) -> Option<()> {
    (bytes.is_ascii() || from_utf8(bytes).is_ok()).then_some(())
}
