//! The wasm module behind the npm package. Each export converts, calls the core and converts back.
//! The TypeScript in `js/` checks the host's types first, and is the public API.

#[cfg(feature = "full")]
mod activity;
#[cfg(feature = "full")]
mod bitmap;
#[cfg(feature = "full")]
mod bloom;
mod bytes;
#[cfg(feature = "full")]
mod check_ins;
#[cfg(feature = "full")]
mod columns;
mod convert;
#[cfg(feature = "full")]
mod fetch;
#[cfg(feature = "full")]
mod handles;
#[cfg(feature = "full")]
mod ids;
#[cfg(feature = "full")]
mod keys;
#[cfg(feature = "full")]
mod loader;
#[cfg(feature = "full")]
mod packed;
#[cfg(feature = "full")]
mod questions;
#[cfg(feature = "full")]
mod rdb;
#[cfg(feature = "full")]
mod reply;
#[cfg(feature = "full")]
mod routes;
mod sign_ins;
#[cfg(feature = "full")]
mod sql;
#[cfg(feature = "full")]
mod store;
#[cfg(feature = "full")]
mod table;
mod value;

/// A quarter of the size of the default allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
