//! Bloom filters whose bytes are a Redis bitmap.

mod filter;
mod item;
mod size;

pub use filter::BloomFilter;
pub use item::{Item, Scheme};
pub use size::{BloomSize, Rounding, bloom_error_rate, bloom_size};
