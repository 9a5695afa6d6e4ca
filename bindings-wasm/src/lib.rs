//! The wasm module behind the npm package. Each export converts, calls the core and converts back.
//! The TypeScript in `js/` checks the host's types first, and is the public API.

#[cfg(feature = "full")]
mod bitmap;
#[cfg(feature = "full")]
mod bloom;
mod bytes;
mod convert;
mod keys;
mod signin;
#[cfg(feature = "full")]
mod store;
