//! Allocations sized by input. They fail with an error where `Vec` would abort.

use crate::error::{Error, Result, error};

pub(crate) fn zeroed<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| exhausted::<T>(len))
}

pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    // Doubling can fail near a memory cap where the exact size still fits.
    items
        .try_reserve(more)
        .or_else(|_| items.try_reserve_exact(more))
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

pub(crate) fn exhausted<T>(len: usize) -> Error {
    let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
    error!(Limit, "out of memory: could not allocate {bytes} bytes")
}
