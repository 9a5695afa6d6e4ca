//! An activity from keys that arrive one by one.

use std::io::Read;

use super::doubts::ValueEvidence;
use super::left_out::LeftOut;
use super::per_day::PerDay;
use super::per_user::PerUser;
use super::{LoadOptions, Missing};
use crate::activity::{Activity, share};
use crate::checkins::LEDGER_PREFIX;
use crate::date::Span;
use crate::error::{Quoted, Result, ensure, error};
use crate::snapshot::{Origin, Rdb};
use crate::{Id, KeyPattern, memory};

/// Builds an [`Activity`] from a scan or from snapshots, keeping only what it needs of each key.
/// A key that comes twice is no problem.
///
/// ```
/// use daybits::{LoadOptions, Loader};
///
/// let (start, end) = ("2026-05-01".parse()?, "2026-05-02".parse()?);
/// let options = LoadOptions { start: Some(start), end: Some(end), ..LoadOptions::default() };
/// let mut loader = Loader::new(&"sign:{uid}:{yyyyMM}".parse()?, &options)?;
/// for key in loader.wanted(["sign:7:202605", "sign:7:202605:lock", "sign:8:202605"]) {
///     loader.add(key.as_bytes(), Some([0xc0]))?;
/// }
/// assert_eq!(loader.finish()?.count_every(start, end)?, 2);
/// # Ok::<(), daybits::Error>(())
/// ```
pub struct Loader<'a> {
    keys: KeyPattern,
    options: LoadOptions,
    bounds: Span,
    values: Values<'a>,
    found: u64,
    is_scan: bool,
    /// A file's checksum comes last, when its keys are already in.
    bad_file: Result<()>,
    left_out: LeftOut,
    evidence: ValueEvidence,
    origin: Origin,
}

enum Values<'a> {
    PerDay(PerDay<'a>),
    PerUser(PerUser),
}

impl<'a> Loader<'a> {
    /// A loader that has no key yet.
    ///
    /// # Errors
    /// `Invalid` for options that do not suit the keys, such as per-user keys with no range.
    pub fn new(keys: &KeyPattern, options: &LoadOptions) -> Result<Self> {
        ensure!(
            options.shift == 0,
            Invalid,
            "keys take their shift from a KeyPattern: give it there"
        );
        let values = if keys.layout().bit_is_user() {
            Values::PerDay(PerDay::new(keys, options)?)
        } else {
            Values::PerUser(PerUser::new(keys, options)?)
        };
        let first_day_bit = (!keys.layout().bit_is_user()).then_some(keys.options().shift as u32);
        Ok(Self {
            keys: keys.clone(),
            options: options.clone(),
            bounds: options.bounds()?,
            values,
            found: 0,
            is_scan: false,
            bad_file: Ok(()),
            left_out: LeftOut::default(),
            evidence: ValueEvidence::new(first_day_bit),
            origin: Origin::default(),
        })
    }

    /// The keys to read, where the pattern and the range name them all and no scan is needed.
    #[doc(hidden)]
    pub fn known_keys(&self) -> Result<Option<Vec<String>>> {
        match (self.options.start, self.options.end) {
            (Some(start), Some(end)) if self.keys.has_one_key_a_day() => {
                self.keys.keys(start, end, None).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Whether it keeps the values that it is given, so that adding them needs no copy.
    #[doc(hidden)]
    pub fn keeps_values(&self) -> bool {
        matches!(self.values, Values::PerDay(_))
    }

    /// The keys in a scan's page that are of the pattern and in the range, and so worth reading.
    /// Without an `IdMap`, one such as `sign:total:202605` is not: see [`Activity::skipped_keys`].
    pub fn wanted<K: AsRef<[u8]>>(&mut self, page: impl IntoIterator<Item = K>) -> Vec<K> {
        self.is_scan = true;
        page.into_iter().filter(|key| self.wants(key.as_ref())).collect()
    }

    fn wants(&mut self, key: &[u8]) -> bool {
        if let Values::PerUser(users) = &self.values
            && users.recognises(key)
        {
            return true;
        }
        if key.starts_with(LEDGER_PREFIX.as_bytes()) {
            return false;
        }
        let is_in_range = |days: Span| days.overlap(self.bounds).is_some();
        let is_text = |uid| Id::Text(uid).as_int().is_none();
        let samples = match self.keys.parse(key) {
            Some(parsed) if !is_in_range(parsed.span()) => &mut self.left_out.unwanted,
            Some(parsed) if self.options.ids.is_none() && parsed.uid.is_some_and(is_text) => {
                &mut self.left_out.textual
            }
            Some(_) => return true,
            None if self.keys.period_of_lookalike(key).is_some_and(is_in_range) => {
                self.left_out.unwanted.note(key);
                &mut self.left_out.unreadable
            }
            None => &mut self.left_out.unwanted,
        };
        samples.note(key);
        false
    }

    /// Adds a key, or with `None` one that Redis lacks. A per-day value is kept as it is.
    ///
    /// # Errors
    /// `Mismatch` if the key does not fit the pattern or holds a HyperLogLog or Roaring value,
    /// `Stray` for a bit that can be no day, and
    /// `Range` or `Limit` for an id that gives no offset.
    pub fn add(
        &mut self,
        key: &[u8],
        value: Option<impl AsRef<[u8]> + Send + Sync + 'a>,
    ) -> Result<()> {
        match (&mut self.values, value) {
            (Values::PerDay(days), value) => {
                let parsed = self.keys.expect_key(key)?;
                if !self.bounds.contains(parsed.start) {
                    return Ok(());
                }
                let value = value.map(share);
                if let Some(value) = &value {
                    value.check_plain(|| {
                        format!("the key {}", Quoted(&String::from_utf8_lossy(key)))
                    })?;
                    self.evidence.note(value.as_bytes());
                    self.found += 1;
                }
                days.add(parsed, value)?;
                Ok(())
            }
            (Values::PerUser(_), Some(value)) => self.add_copy(key, value.as_ref()),
            (Values::PerUser(_), None) => self.keys.expect_key(key).map(drop),
        }
    }

    /// [`add`](Self::add), for a value in a buffer that the caller reuses.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    #[inline(always)]
    pub fn add_copy(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        match &mut self.values {
            Values::PerDay(_) => self.add(key, Some(memory::copied(value)?)),
            Values::PerUser(users) => {
                if users.add(&self.keys, key, value)? {
                    self.evidence.note(value);
                    self.found += 1;
                }
                Ok(())
            }
        }
    }

    /// Adds the wanted keys of database `db` in an RDB file. A cluster has a file for each node.
    /// After an error here, [`finish`](Self::finish) fails too.
    ///
    /// # Errors
    /// As [`add`](Self::add) and [`read_rdb`](crate::read_rdb), and `Mismatch` for a wanted key
    /// that holds no string.
    pub fn add_rdb(&mut self, file: impl Read, db: u32) -> Result<()> {
        self.read_rdb(file, db).inspect_err(|why| self.bad_file = Err(why.clone()))
    }

    fn read_rdb(&mut self, file: impl Read, db: u32) -> Result<()> {
        let mut rdb = Rdb::open(file, db)?;
        let mut key = Vec::new();
        let mut value = Vec::new();
        self.is_scan = true;
        while let Some(kind) = rdb.next_key(&mut key)? {
            if !self.wants(&key) {
                rdb.skip_value(kind)?;
                continue;
            }
            ensure!(
                kind.is_string(),
                Mismatch,
                "the key {} holds a {}, not a string",
                Quoted(&String::from_utf8_lossy(&key)),
                kind.name
            );
            rdb.string(&mut value)?;
            self.add_copy(&key, &value)?;
        }
        self.origin.add(rdb.origin);
        Ok(())
    }

    /// How many values in the range have been added.
    pub fn found(&self) -> u64 {
        self.found
    }

    /// The activity, unless keys are missing.
    ///
    /// # Errors
    /// `Missing` if no key fits, or one in the range is absent.
    pub fn finish(self) -> Result<Activity<'a>> {
        self.bad_file.clone()?;
        let Self { keys, options, bounds, found, .. } = &self;
        let LeftOut { unwanted, textual, .. } = &self.left_out;
        ensure!(
            textual.count == 0 || textual.count < *found,
            Range,
            "the ids in keys such as {} give no bit offset: map them with an IdMap",
            textual.listing()
        );
        if *found == 0 && (self.is_scan || options.missing == Missing::Refuse) {
            let range = if *bounds == Span::ALL { String::new() } else { format!(" for {bounds}") };
            let others = match unwanted.count {
                0 if self.is_scan => ", nor is there any other key in this database".into(),
                0 => String::new(),
                _ => format!("; among the keys that exist are {}", unwanted.listing()),
            };
            return Err(error!(Missing, "no key fits {}{range}{others}", Quoted(keys.as_str())));
        }
        let activity = match self.values {
            Values::PerDay(days) => days.finish(&self.keys, &self.options)?,
            Values::PerUser(users) => users.finish(&self.keys, &self.options)?,
        };
        let warnings = self.evidence.warning().into_iter().chain(self.left_out.warnings());
        let activity = activity.with_warnings(warnings.chain(self.origin.warnings()))?;
        Ok(Activity { skipped: self.left_out.textual.first, ..activity })
    }
}

impl Activity<'_> {
    /// From database `db` of one RDB file, or of a cluster's several. Keys past their TTL are kept.
    ///
    /// # Errors
    /// As the steps of a [`Loader`].
    pub fn from_rdb(
        files: impl IntoIterator<Item: Read>,
        keys: &KeyPattern,
        db: u32,
        options: &LoadOptions,
    ) -> Result<Self> {
        let mut loader = Loader::new(keys, options)?;
        files.into_iter().try_for_each(|file| loader.add_rdb(file, db))?;
        loader.finish()
    }
}
