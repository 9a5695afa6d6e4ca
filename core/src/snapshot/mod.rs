//! Redis's own serialisation: DUMP payloads and RDB files.

mod dump;
mod input;

/// CRC-64/Jones. Sixteen tables are five times as fast, but 30 kB more for a page to download.
type Tables = crc::Table<{ if cfg!(target_family = "wasm") { 1 } else { 16 } }>;

pub(crate) static CRC64: crc::Crc<u64, Tables> = crc::Crc::<u64, Tables>::new(&crc::CRC_64_REDIS);
