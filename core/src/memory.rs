//! Allocations sized by input. They fail with an error where `Vec` would abort.

use crate::error::{Error, Result, error};

pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| exhausted::<T>(len))
}

pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    // Doubling can fail near a memory cap where a smaller step still fits.
    let step = more.max(items.len() / 16);
    items
        .try_reserve(more)
        .or_else(|_| items.try_reserve_exact(step))
        .map_err(|_| exhausted::<T>(more))
}

pub(crate) fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    Ok(items)
}

pub(crate) fn copied<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

#[inline(always)]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    if items.len() == items.capacity() {
        reserve(items, 1)?;
    }
    items.push(item);
    Ok(())
}

pub(crate) fn collect<T>(mut items: impl Iterator<Item = T>) -> Result<Vec<T>> {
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
