//! Bloom filters whose bytes are a Redis bitmap.

mod size;

pub use size::{BloomSize, Rounding, bloom_error_rate, bloom_size};
