//! The extension module `daybits._native`. Each export converts, calls the core and converts back.

/// The docstring that `_native.pyi` has for this name.
macro_rules! doc {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

mod activity;
mod bitmap;
mod bloom;
mod bytes;
mod check_ins;
mod classes;
mod columns;
mod convert;
mod data;
mod dict;
mod error;
mod exceptions;
mod frames;
mod ids;
mod inspect;
mod keys;
mod loader;
mod locked;
mod rdb;
mod reply;
mod routes;
mod sign_ins;
mod sql;
mod table;
mod threads;
mod value;

// `dict.rs` and the Bloom filter's locks rely on the GIL.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::bitmap::{bitop, bitop_count};
    #[pymodule_export]
    use crate::bloom::{BloomFilter, bloom_error_rate, bloom_size};
    #[pymodule_export]
    use crate::check_ins::{CheckIns, MemoryStore, Task};
    #[pymodule_export]
    use crate::classes::{Activity, Bitmap, IdMap, KeyPattern, SignIns};
    #[pymodule_export]
    use crate::frames::{ArrowStream, FrameLoader};
    #[pymodule_export]
    use crate::ids::{hash_collisions, hash_offset, join_id, split_id};
    #[pymodule_export]
    use crate::inspect::{Found, Inspector};
    #[pymodule_export]
    use crate::loader::{Loader, load_days, load_events};
    #[pymodule_export]
    use crate::rdb::{RdbStrings, rdb_expiries};
    #[pymodule_export]
    use crate::reply::Reply;
    #[pymodule_export]
    use crate::routes::Routes;
    #[pymodule_export]
    use crate::sign_ins::{StreakFetch, date_at_hour};
    #[pymodule_export]
    use crate::sql::{SqlStore, SqlTask};
    #[pymodule_export]
    use crate::{table::Rows, threads::set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
