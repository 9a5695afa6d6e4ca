//! Redis's own serialisation: DUMP payloads and RDB files.

mod dump;
mod input;
