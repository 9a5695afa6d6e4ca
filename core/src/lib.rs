//! Redis bitmaps without Redis: read and write them bit for bit, and turn them into sign-in
//! calendars, streaks, retention and Bloom filters.
//!
//! The crate works on bytes. Your own Redis client does the I/O, and "today" is always an argument.
//!
//! ```
//! use daybits::keys::KeyPattern;
//! use daybits::streaks::{Rules, SignIns, Stray};
//!
//! let keys: KeyPattern = "sign:{uid}:{yyyyMM}".parse()?;
//! let values = [("sign:1001:202604", &b"\0\0\0\x1c"[..]), ("sign:1001:202605", b"\xc0")];
//! let sign_ins = SignIns::from_keys(values, &keys, None, Stray::Refuse)?;
//!
//! let streak = Rules::default().streak(&sign_ins, "2026-05-02".parse()?)?;
//! assert_eq!((streak.length, streak.start), (5, Some("2026-04-28".parse()?)));
//! # Ok::<(), daybits::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Work out one user's streak, calendar and rewards | [`streaks`] |
//! | Serve daily check-ins from Redis | [`checkins`] |
//! | Load everyone's days from keys, backups or events | [`activity`] |
//! | Ask for active users, retention, funnels or leaderboards | [`query`] |
//! | Run Redis's bit commands on bytes | [`bitmap`] |
//! | Name and parse keys | [`keys`] |
//! | Give large or textual ids offsets, and hold sets of users | [`ids`] |
//! | Read and write Bloom filters | [`bloom`] |
//! | Read a backup, and find out what its keys hold | [`rdb`], [`mod@inspect`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `jiff` (default) | Conversions between [`Date`] and `jiff::civil::Date`, and `DateParser` for dates and times as people save them |
//! | `serde` | `Serialize` and `Deserialize`; decoding validates as the constructors do |

#![deny(missing_docs)]
#![warn(clippy::missing_errors_doc)]

pub mod activity;
pub mod bitmap;
pub mod bloom;
pub mod checkins;
pub mod ids;
pub mod inspect;
pub mod keys;
pub mod query;
pub mod rdb;
pub mod streaks;

mod compat;
mod date;
#[cfg(feature = "jiff")]
mod date_parser;
mod error;
mod kernel;
pub mod memory;
mod saved;
#[cfg(feature = "serde")]
mod serde_impls;
mod threads;
mod words;

// rustdoc hides a re-export only if it is by name.
#[doc(hidden)]
pub use compat::{
    Activity, BitOp, Bitmap, BloomFilter, BloomSize, CalendarOptions, Cell, CheckIn,
    CheckInOptions, CheckIns, Cohort, Column, Command, Cycle, DayState, EventLoader, Excuses,
    Family, FieldOp, FieldType, GoalStreak, Grid, Holds, Id, IdMap, Inspector, Item, KeyNaming,
    KeyOptions, KeyPattern, KeyPeriod, Layout, LifecycleState, LoadOptions, Loader, MemoryEstimate,
    MemoryOptions, MemoryStore, Missing, NextReward, Offsets, Outcome, Overflow, ParsedKey, Period,
    RankBy, Refusal, RetentionMode, RetentionOptions, Reward, RewardKind, Rounding, Rules,
    RunRules, Scheme, Serializer, SignIns, Slot, Source, Status, Store, Stray, Streak, StreakRules,
    Streaks, Table, Task, Uids, Unit, Users, Window, Write, bitop, bitop_count, bitop_into,
    bloom_error_rate, bloom_size, fetch_streak, hash_collisions, hash_offset, inspect, join_id,
    parse_reply, read_rdb, rows, split_id,
};
pub use date::{Date, Month, Weekday};
#[cfg(feature = "jiff")]
pub use date_parser::{DateParser, WrittenDate};
pub use error::{Error, ErrorKind, Result};
