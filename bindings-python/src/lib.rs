//! The extension module `daybits._native`. Each export converts, calls the core and converts back.
//! `_native.pyi` documents the methods.

mod activity;
mod bitmap;
mod bloom;
mod bytes;
mod calendar;
mod caught;
mod columns;
mod convert;
mod dict;
mod error;
mod ids;
mod keys;
mod loader;
mod locked;
mod question;
mod rdb;
mod signin;
mod table;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::bitmap::{Bitmap, bitop, bitop_count};
    #[pymodule_export]
    use crate::bloom::{BloomFilter, bloom_error_rate, bloom_size};
    #[pymodule_export]
    use crate::ids::{IdMap, hash_collisions, hash_offset, join_id, split_id};
    #[pymodule_export]
    use crate::keys::KeyPattern;
    #[pymodule_export]
    use crate::signin::{SignIns, date_at_hour, fetch_streak};
    #[pymodule_export]
    use crate::{activity::Activity, threads::set_threads};
    #[pymodule_export]
    use crate::{loader::Loader, rdb::RdbStrings, table::Rows};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
