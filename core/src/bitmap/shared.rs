//! Bytes that several values read, wherever the caller keeps them.

use std::sync::Arc;

use super::Bitmap;

/// A bitmap whose clones read the same bytes.
pub type SharedBitmap<'a> = Bitmap<SharedBytes<'a>>;

#[derive(Clone)]
pub struct SharedBytes<'a>(Arc<dyn AsRef<[u8]> + Send + Sync + 'a>);

impl AsRef<[u8]> for SharedBytes<'_> {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// Takes the bytes with no copy.
pub fn share<'a>(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> SharedBitmap<'a> {
    Bitmap::new(SharedBytes(Arc::new(bytes)))
}
