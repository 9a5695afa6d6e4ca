//! Finds the families of keys in a database, in one pass and in bounded memory.
//!
//! A [`Family`] is the keys whose names differ only in ids and dates. It has the pattern that loads
//! them, or else notes on what is unsettled. [`Family::plan`] gives the other options of that load.
//!
//! A guess that could move a date or make up a user is never silent. Where the keys allow several
//! readings, the family has an [`Offer`] for each, and either no `keys` or a warning.
//!
//! ```
//! use daybits::inspect::Inspector;
//!
//! let mut inspector = Inspector::default();
//! inspector.add(b"sign:7:202605", b"\xc0");
//! inspector.add(b"sign:8:202605", b"\x20");
//! let family = &inspector.finish()?[0];
//! assert_eq!(family.pattern, "sign:{uid}:{yyyyMM}");
//! assert_eq!(family.end, Some("2026-05-03".parse()?));
//! # Ok::<(), daybits::Error>(())
//! ```

// | Step | File |
// |---|---|
// | A name becomes a shape, with a slot for each number or token | `name` |
// | Keys of one shape are a group, which tallies its slots and values | `group`, `values` |
// | A group tries every way in which its slots could be a date | `readings` |
// | There is room for only so many groups | `table` |
// | Groups that differ only in an id become one | `merge`, `frame` |
// | Each reading says whose days the keys are, and is believed or doubted | `sense`, `believe`, `doubt` |
// | The tallies choose a reading, or leave several | `settle`, `first_day` |
// | The backup's time, a few words and other families are evidence too | `clock`, `vocabulary`, `neighbours` |
// | That is put into a pattern, notes and warnings | `family`, `pattern`, `guess` |
// | What it takes to load them | `offer`, `need`, `plan` |

mod believe;
mod clock;
mod doubt;
mod family;
mod first_day;
mod frame;
mod group;
mod guess;
mod merge;
mod name;
mod need;
mod neighbours;
mod offer;
mod pattern;
mod plan;
mod readings;
mod sense;
mod settle;
mod table;
mod values;
mod vocabulary;

use std::cmp::Reverse;
use std::io::Read;

pub use family::Family;
pub use need::Need;
pub use offer::Offer;
pub use plan::{LoadPlan, family_of};
pub use values::Holds;

use self::clock::Clock;
use self::group::Group;
use self::name::Name;
use self::table::Table;
use crate::error::{Result, ensure};
use crate::rdb::{Kind, Origin, Rdb};

/// The families of string keys in database `db` of an RDB file, or of a cluster's several.
/// Those of bitmaps come first, and then those with more keys.
///
/// ```
/// // One string key, and no checksum. A real caller opens `dump.rdb`.
/// let file = &b"REDIS0009\x00\x0edau:2026-05-01\x01\x60\xff\0\0\0\0\0\0\0\0"[..];
/// let families = daybits::inspect::inspect([file], 0)?;
/// assert_eq!(families[0].pattern, "dau:{yyyy-MM-dd}");
/// # Ok::<(), daybits::Error>(())
/// ```
///
/// # Errors
/// As [`read_rdb`](crate::rdb::read_rdb) and [`Inspector::finish`].
pub fn inspect(files: impl IntoIterator<Item: Read>, db: u32) -> Result<Vec<Family>> {
    let mut inspector = Inspector::default();
    files.into_iter().try_for_each(|file| inspector.add_rdb(file, db))?;
    inspector.finish()
}

/// [`inspect`] for keys that arrive one by one. Give it string keys only, and each of them once.
///
/// ```
/// use daybits::inspect::Inspector;
///
/// let mut inspector = Inspector::default();
/// let page = ["dau:2026-05-01", "dau:2026-05-02"]; // From SCAN.
/// for key in inspector.wanted(page) {
///     let head = b"\x60"; // From GETRANGE, of the first `Inspector::HEAD` bytes.
///     inspector.add(key.as_bytes(), head);
/// }
/// assert_eq!(inspector.finish()?[0].count, 2);
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Default)]
pub struct Inspector {
    /// Names with what looks like a date have room of their own, which no cache can fill.
    dated: Table,
    others: Table,
    name: Name,
    origin: Origin,
}

impl Inspector {
    /// No more of a value than this many bytes is looked at.
    pub const HEAD: usize = 256;

    /// Adds a key with its value, or the [first bytes](Self::HEAD) of it.
    pub fn add(&mut self, key: &[u8], value: &[u8]) {
        if let Some((group, name)) = self.group_for(key) {
            group.add(name, group.wants_value().then_some(value));
        }
    }

    /// The keys in a scan's page whose values are needed: [`add`](Self::add) each. The others are
    /// counted now.
    pub fn wanted<K: AsRef<[u8]>>(&mut self, page: impl IntoIterator<Item = K>) -> Vec<K> {
        let is_wanted = |key: &K| match self.group_for(key.as_ref()) {
            Some((group, _)) if group.wants_value() => true,
            Some((group, name)) => {
                group.add(name, None);
                false
            }
            None => false,
        };
        page.into_iter().filter(is_wanted).collect()
    }

    /// Says when a scan is made, in seconds since 1970. That settles some dates. An RDB file says
    /// so itself.
    ///
    /// ```
    /// let mut inspector = daybits::inspect::Inspector::default();
    /// inspector.add(b"dau:05-06-2026", b"\x60");
    /// inspector.set_time(1_778_100_000); // 6 May 2026, so 5 June is still to come.
    /// assert_eq!(inspector.finish()?[0].pattern, "dau:{MM-dd-yyyy}");
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn set_time(&mut self, unix_seconds: i64) {
        self.origin.taken_at = Some(unix_seconds);
    }

    pub(crate) fn add_name(&mut self, key: &[u8]) {
        if let Some((group, name)) = self.group_for(key) {
            group.add(name, None);
        }
    }

    /// Adds the string keys of database `db` in an RDB file.
    ///
    /// ```
    /// // One string key, and no checksum. A real caller opens `dump.rdb`.
    /// let file = &b"REDIS0009\x00\x0edau:2026-05-01\x01\x60\xff\0\0\0\0\0\0\0\0"[..];
    /// let mut inspector = daybits::inspect::Inspector::default();
    /// inspector.add_rdb(file, 0)?;
    /// assert_eq!(inspector.finish()?[0].count, 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`read_rdb`](crate::rdb::read_rdb). Some of the file's keys may be in by then.
    pub fn add_rdb(&mut self, file: impl Read, db: u32) -> Result<()> {
        let mut rdb = Rdb::open(file, db)?;
        let mut key = Vec::new();
        let mut value = Vec::new();
        while let Some(kind) = rdb.next_key(&mut key)? {
            self.read_entry(&mut rdb, kind, &key, &mut value)?;
        }
        self.origin.add(rdb.origin);
        Ok(())
    }

    /// Adds the key that `rdb` has just given, and reads past its value.
    pub(crate) fn read_entry(
        &mut self,
        rdb: &mut Rdb<impl Read>,
        kind: Kind,
        key: &[u8],
        buffer: &mut Vec<u8>,
    ) -> Result<()> {
        match kind.is_string().then(|| self.group_for(key)).flatten() {
            Some((group, name)) if group.wants_value() => {
                rdb.string(buffer).map(|()| group.add(name, Some(buffer)))
            }
            Some((group, name)) => rdb.skip_value(kind).map(|()| group.add(name, None)),
            None => rdb.skip_value(kind),
        }
    }

    fn group_for(&mut self, key: &[u8]) -> Option<(&mut Group, &Name)> {
        let is_readable = self.name.read(key);
        let table = if self.name.looks_dated { &mut self.dated } else { &mut self.others };
        if !is_readable {
            table.ungrouped += 1;
            return None;
        }
        Some((table.group_for(&mut self.name, key)?, &self.name))
    }

    /// The first few other databases that have keys, in the RDB files that were added.
    pub fn other_databases(&self) -> Vec<u64> {
        self.origin.other_database_numbers()
    }

    /// The families: those of bitmaps first, and then those with more keys.
    ///
    /// # Errors
    /// `Missing` if a file's database has no string key, but another of its databases has keys.
    pub fn finish(self) -> Result<Vec<Family>> {
        let elsewhere = self.origin.other_databases();
        let notes = Vec::from_iter(self.origin.warnings().chain(elsewhere.clone()));
        let mut families = self.into_families();
        if let Some(elsewhere) = elsewhere {
            ensure!(!families.is_empty(), Missing, "this database has no string key: {elsewhere}");
        }
        families.iter_mut().for_each(|family| family.notes.extend(notes.iter().cloned()));
        Ok(families)
    }

    pub(crate) fn into_families(self) -> Vec<Family> {
        let ungrouped = self.dated.ungrouped + self.others.ungrouped;
        let groups = self.dated.into_groups().chain(self.others.into_groups());
        let groups = merge::all(groups.filter(|group| group.count > 0).collect());
        let taken_at = self.origin.taken_at;
        let clock = taken_at.and_then(Clock::at);
        let family_of =
            |group| Family { taken_at: clock.and(taken_at), ..Family::of(group, clock) };
        let mut families = Vec::from_iter(groups.iter().map(family_of));
        neighbours::compare(&mut families, clock);
        families.iter_mut().for_each(Family::finish);
        families.sort_by_cached_key(|family| {
            let is_of_days = family.holds == Holds::Bitmap && family.is_dated;
            (
                !is_of_days,
                family.holds != Holds::Bitmap,
                Reverse(family.count),
                family.pattern.clone(),
            )
        });
        families.extend((ungrouped > 0).then(|| Family::ungrouped(ungrouped)));
        families
    }
}

/// A pattern that one name fits, for a message.
pub(crate) fn pattern_for(key: &[u8]) -> Option<String> {
    let mut inspector = Inspector::default();
    inspector.add_name(key);
    // In a single name, too many numbers pass for a date without a whole year.
    inspector
        .into_families()
        .pop()
        .filter(|family| family.pattern.contains("yyyy"))
        .map(|family| family.spelt())
}
