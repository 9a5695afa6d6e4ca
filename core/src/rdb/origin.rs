//! What RDB files say about where they came from, and whether that leaves keys out.

use std::collections::BTreeSet;

use crate::words::decimal;

const MOST_DATABASES: usize = 16;
const SLOTS: u64 = 16_384;
/// How seldom a whole cluster's files may be doubted.
const FALSE_ALARMS: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Origin {
    /// When the latest file was begun, in seconds since 1970.
    pub taken_at: Option<i64>,
    is_start_of_log: bool,
    /// The cluster slots that have keys. Servers before Redis 7.4 and Valkey 8 do not list them.
    slots: BTreeSet<u64>,
    /// The first few databases that have keys, and were not asked for.
    other_databases: BTreeSet<u64>,
}

impl Origin {
    pub(super) fn note_field(&mut self, name: &[u8], value: &[u8]) {
        match (name, value) {
            (b"aof-base", b"1") => self.is_start_of_log = true,
            (b"ctime", _) => self.taken_at = decimal(value).and_then(|time| time.try_into().ok()),
            (b"slot-info", _) => {
                let slot = value.split(|&byte| byte == b',').next().and_then(decimal);
                self.note_slot(slot.unwrap_or(SLOTS));
            }
            _ => (),
        }
    }

    pub(super) fn note_slot(&mut self, slot: u64) {
        if slot < SLOTS {
            self.slots.insert(slot);
        }
    }

    pub(super) fn note_other_database(&mut self, db: u64) {
        if self.other_databases.len() < MOST_DATABASES {
            self.other_databases.insert(db);
        }
    }

    pub fn other_database_numbers(&self) -> Vec<u64> {
        self.other_databases.iter().copied().collect()
    }

    pub fn other_databases(&self) -> Option<String> {
        let numbers = Vec::from_iter(self.other_databases.iter().map(u64::to_string));
        (!numbers.is_empty())
            .then(|| format!("the file also has keys in db {}", numbers.join(", ")))
    }

    pub fn add(&mut self, other: Self) {
        self.taken_at = self.taken_at.max(other.taken_at);
        self.is_start_of_log |= other.is_start_of_log;
        self.slots.extend(other.slots);
        self.other_databases.extend(other.other_databases);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let log = self.is_start_of_log.then(|| {
            "this is the base file of an append-only log, so the writes in the .incr.aof files beside it are left out: load a dump.rdb from SAVE or redis-cli --rdb".into()
        });
        log.into_iter().chain(self.absent_node())
    }

    /// Keys spread evenly over the slots, so a long run of empty ones is a node whose file is absent.
    fn absent_node(&self) -> Option<String> {
        let starts = std::iter::once(0).chain(self.slots.iter().map(|slot| slot + 1));
        let ends = self.slots.iter().copied().chain([SLOTS]);
        let (start, end) = starts.zip(ends).max_by_key(|(start, end)| end - start)?;
        let used = self.slots.len() as f64;
        let chance = (used + 1.0) * (1.0 - (end - start) as f64 / SLOTS as f64).powf(used);
        (chance < FALSE_ALARMS).then(|| {
            format!(
                "these files are a cluster's, and hold no key of the slots {start} to {}, though {used} other slots have keys: give the file of every primary",
                end - 1
            )
        })
    }
}
