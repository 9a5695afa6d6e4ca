//! Allocations sized by input. They fail with an error where `Vec` would abort.
//!
//! A small allocation, such as a string or an error's message, cannot fail that way. So after each
//! large one, and now and then among many small ones, we check that some room is still left.
//!
//! ```
//! use daybits::{ErrorKind, memory};
//!
//! let mut offsets = memory::with_capacity(3)?;
//! memory::push(&mut offsets, 7_u32)?;
//! assert_eq!(offsets, memory::collect(7..8)?);
//! assert_eq!(memory::zeroed::<u8>(2)?, [0, 0]);
//!
//! assert_eq!(memory::check_room(usize::MAX).unwrap_err().kind(), ErrorKind::Limit);
//! # Ok::<(), daybits::Error>(())
//! ```

use crate::error::{Error, Result, error};

/// What must be left for small allocations: a tile's rows of streaks take a quarter of it.
const SPARE: usize = 8 << 20;
/// How much may be taken between two checks.
const STEP: usize = 1 << 20;
/// The address space that glibc asks for, to give a new thread a heap of its own.
const THREAD_HEAP: usize = 128 << 20;

/// Fails unless `bytes` more could be allocated now.
///
/// # Errors
/// `Limit` if memory runs out.
pub fn check_room(bytes: usize) -> Result<()> {
    if bytes < STEP {
        return Ok(());
    }
    probe(bytes.saturating_add(SPARE)).map_err(|_| exhausted::<u8>(bytes))
}

/// How many of `wanted` threads, this one included, there is room for now.
///
/// A thread that starts without room for its own heap aborts the process, even if this one's heap
/// has plenty. Nothing is kept for the threads, so ask just before you start them.
///
/// ```
/// use daybits::memory::threads_that_fit;
///
/// assert_eq!(threads_that_fit(1), 1);
/// assert!(threads_that_fit(usize::MAX) < usize::MAX);
/// ```
pub fn threads_that_fit(wanted: usize) -> usize {
    let mut helpers = wanted.saturating_sub(1);
    while check_room(helpers.saturating_mul(THREAD_HEAP)).is_err() {
        helpers /= 2;
    }
    1 + helpers
}

fn probe(bytes: usize) -> Result<(), std::collections::TryReserveError> {
    let mut block = Vec::<u8>::new();
    let outcome = block.try_reserve_exact(bytes);
    std::hint::black_box(block);
    outcome
}

fn check_spare_after<T>(len: usize) -> Result<()> {
    let is_large = len.saturating_mul(size_of::<T>()) >= STEP;
    if is_large { probe(SPARE).map_err(|_| exhausted::<T>(len)) } else { Ok(()) }
}

/// Counts many small allocations, such as a string for each id, and fails before they would.
///
/// ```
/// let mut headroom = daybits::memory::Headroom::default();
/// let mut names = Vec::new();
/// for name in ["ann", "bo"] {
///     headroom.take(name.len())?;
///     daybits::memory::push(&mut names, name.to_owned())?;
/// }
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Default)]
pub struct Headroom(usize);

impl Headroom {
    /// Call it before each allocation.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    #[inline]
    pub fn take(&mut self, bytes: usize) -> Result<()> {
        const BOOKKEEPING: usize = 32;
        self.0 += bytes + BOOKKEEPING;
        if self.0 < STEP { Ok(()) } else { check_room(std::mem::take(&mut self.0)) }
    }
}

/// A vector of `len` zeros.
///
/// # Errors
/// `Limit` if memory runs out.
pub fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let items = bytemuck::try_zeroed_vec(len).map_err(|()| exhausted::<T>(len))?;
    check_spare_after::<T>(len).map(|()| items)
}

pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    // Doubling can fail near a memory cap where a smaller step still fits.
    let step = more.max(items.len() / 16);
    let reserved = items.try_reserve(more).or_else(|_| items.try_reserve_exact(step));
    reserved.map_err(|_| exhausted::<T>(more))?;
    check_spare_after::<T>(items.capacity())
}

/// An empty vector with room for `len` items.
///
/// # Errors
/// `Limit` if memory runs out.
pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    Ok(items)
}

pub(crate) fn copied<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// Adds an item to the end of a vector.
///
/// # Errors
/// `Limit` if memory runs out.
#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        reserve(items, 1)?;
    }
    items.push(item);
    Ok(())
}

/// An iterator's items, in a vector.
///
/// # Errors
/// `Limit` if memory runs out.
pub fn collect<T>(mut items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let (least, most) = items.size_hint();
    let mut all = with_capacity(least)?;
    if most == Some(least) {
        all.extend(items);
    } else {
        items.try_for_each(|item| push(&mut all, item))?;
    }
    Ok(all)
}

pub(crate) fn exhausted<T>(len: usize) -> Error {
    let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
    error!(Limit, "out of memory: could not allocate {bytes} bytes")
}
