//! An activity from keys that arrive one by one.

mod finish;

use std::collections::BTreeMap;
use std::io::Read;

use super::LoadOptions;
use super::assigner::Assigner;
use super::doubts::ScanEvidence;
use super::gathered::Gathered;
use super::kinds::MOST_NAMES;
use super::left_out::LeftOut;
use crate::activity::{Activity, Period, share};
use crate::checkins::LEDGER_PREFIX;
use crate::date::Span;
use crate::error::{Error, Quoted, QuotedKey, Result, ensure, error, escaped};
use crate::ids::{Id, IdMap, Users};
use crate::keys::KeyPattern;
use crate::rdb::{Origin, Rdb};

/// Builds an [`Activity`] from a scan or from snapshots, keeping only what it needs of each key.
/// A key that comes twice is no problem.
///
/// ```
/// use daybits::activity::{LoadOptions, Loader};
/// use daybits::query::Query;
///
/// let (start, end) = ("2026-05-01".parse()?, "2026-05-02".parse()?);
/// let options = LoadOptions { start: Some(start), end: Some(end), ..LoadOptions::default() };
/// let mut loader = Loader::new(&"sign:{uid}:{yyyyMM}".parse()?, &options)?;
/// for key in loader.wanted(["sign:7:202605", "sign:7:202605:lock", "sign:8:202605"]) {
///     loader.add(key.as_bytes(), Some([0xc0]))?;
/// }
/// assert_eq!(Query::new(&loader.finish()?).count_every(start, end)?, 2);
/// # Ok::<(), daybits::Error>(())
/// ```
pub struct Loader<'a> {
    keys: KeyPattern,
    other_paddings: Vec<KeyPattern>,
    options: LoadOptions,
    bounds: Span,
    assigner: Assigner,
    values: Values<'a>,
    found: u64,
    is_scan: bool,
    /// A file's checksum comes last, when its keys are already in.
    bad_file: Result<()>,
    left_out: LeftOut,
    origin: Origin,
    scan: ScanEvidence,
    /// Those that the caller added.
    warnings: Vec<String>,
}

enum Values<'a> {
    One(Box<Gathered<'a>>),
    ByEvent(BTreeMap<String, Gathered<'a>>),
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
        let options = options_for(keys, options)?;
        let one = Gathered::new(keys.clone(), &options)?;
        Ok(Self {
            keys: keys.clone(),
            other_paddings: keys.other_paddings(),
            bounds: options.bounds()?,
            assigner: Assigner::for_keys(keys, &options)?,
            options,
            values: match keys.has_any_event() {
                true => Values::ByEvent(BTreeMap::new()),
                false => Values::One(one.into()),
            },
            found: 0,
            is_scan: false,
            bad_file: Ok(()),
            left_out: LeftOut::default(),
            origin: Origin::default(),
            scan: ScanEvidence::default(),
            warnings: Vec::new(),
        })
    }

    /// The keys to read, where the pattern and the range name them all and no scan is needed.
    ///
    /// ```
    /// use daybits::activity::{LoadOptions, Loader};
    ///
    /// let day = Some("2026-05-01".parse()?);
    /// let options = LoadOptions { start: day, end: day, ..LoadOptions::default() };
    /// let loader = Loader::new(&"dau:{yyyy-MM-dd}".parse()?, &options)?;
    /// assert_eq!(loader.known_keys().unwrap(), [b"dau:2026-05-01"]);
    /// assert!(loader.lookalike_keys().contains(&b"dau:2026-5-1".to_vec()));
    /// assert!(loader.keeps_values() && loader.check_by_event().is_err());
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn known_keys(&self) -> Option<Vec<Vec<u8>>> {
        self.stored_keys(&self.keys)
    }

    /// Those keys with other leading zeros. If any exists, show it to [`wanted`](Self::wanted).
    pub fn lookalike_keys(&self) -> Vec<Vec<u8>> {
        self.other_paddings.iter().filter_map(|keys| self.stored_keys(keys)).flatten().collect()
    }

    fn stored_keys(&self, keys: &KeyPattern) -> Option<Vec<Vec<u8>>> {
        let names = keys.text_names().keys(self.options.start?, self.options.end?, None).ok()?;
        names.iter().map(|name| keys.stored_name(name).ok()).collect()
    }

    /// Whether it keeps the values that it is given, so that adding them needs no copy.
    pub fn keeps_values(&self) -> bool {
        self.keys.layout().bit_is_user()
    }

    /// The keys in a scan's page that are of the pattern and in the range, and so worth reading.
    /// Without an `IdMap`, one such as `sign:total:202605` is not: see [`Activity::skipped_keys`].
    pub fn wanted<K: AsRef<[u8]>>(&mut self, page: impl IntoIterator<Item = K>) -> Vec<K> {
        self.is_scan = true;
        let wanted = page.into_iter().filter(|key| {
            let is_wanted = self.wants(key.as_ref());
            if !is_wanted && self.is_surveying() {
                self.left_out.survey.add_name(key.as_ref());
            }
            is_wanted
        });
        wanted.collect()
    }

    fn is_surveying(&self) -> bool {
        self.found == 0 && self.left_out.is_surveying()
    }

    fn wants(&mut self, key: &[u8]) -> bool {
        let Some(name) = self.keys.text_of(key) else {
            self.left_out.unwanted.note(key);
            return false;
        };
        if matches!(&self.values, Values::One(one) if one.recognises(&name)) {
            return true;
        }
        if name.starts_with(LEDGER_PREFIX.as_bytes()) {
            return false;
        }
        let is_in_range = |days: Span| days.overlap(self.bounds).is_some();
        let is_text = |uid| Id::Text(uid).as_int().is_none();
        match self.keys.parse_text(&name) {
            Some(parsed) if !is_in_range(parsed.span()) => self.left_out.unwanted.note(key),
            Some(parsed) if self.options.ids.is_none() && parsed.uid.is_some_and(is_text) => {
                self.left_out.textual.note(&name)
            }
            Some(_) => return true,
            None => self.note_misfit(key, &name),
        }
        false
    }

    fn note_misfit(&mut self, key: &[u8], name: &[u8]) {
        let is_lookalike = |keys: &&KeyPattern| {
            keys.days_of_lookalike(name).is_some_and(|days| days.overlap(self.bounds).is_some())
        };
        self.left_out.unwanted.note(key);
        if is_lookalike(&&self.keys) {
            self.left_out.unreadable.note(name);
        } else if let Some(keys) = self.other_paddings.iter().find(is_lookalike) {
            self.left_out.repadded.get_or_insert_with(|| (escaped(name), keys.clone()));
        }
    }

    /// Adds a key, or with `None` one that Redis lacks. A per-day value is kept as it is.
    /// In a scan, a key that is lacking has just expired or been deleted, and the activity warns of it.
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
        self.scan.vanished += u64::from(self.is_scan && value.is_none());
        match value {
            Some(value) if !self.keeps_values() => self.add_copy(key, value.as_ref()),
            _ => self.give(key, |to, name, assigner| to.add(name, value.map(share), assigner)),
        }
    }

    /// [`add`](Self::add), for a day's key whose value is a set of users. They are matched by their
    /// own ids, as in [`Activity::from_users`].
    ///
    /// # Errors
    /// As [`add`](Self::add), and `Mismatch` for users from a map as a segment or as one user's days.
    pub fn add_users(&mut self, key: &[u8], users: Users<'a>) -> Result<()> {
        self.give(key, |to, name, assigner| to.add_users(name, users, assigner))
    }

    /// [`add`](Self::add), for a value in a buffer that the caller reuses.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    #[inline(always)]
    pub fn add_copy(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.give(key, |to, name, assigner| to.add_copy(name, value, assigner))
    }

    /// Calls `add` with the values that the key belongs among.
    #[inline(always)]
    fn give(
        &mut self,
        key: &[u8],
        add: impl FnOnce(&mut Gathered<'a>, &[u8], &mut Assigner) -> Result<bool>,
    ) -> Result<()> {
        let Some(name) = self.keys.text_of(key) else { return Err(self.misfit(key)) };
        let gathered = match &mut self.values {
            Values::One(one) => Ok(&mut **one),
            Values::ByEvent(events) => of_event(events, &self.keys, &name, &self.options),
        };
        match gathered.and_then(|gathered| add(gathered, &name, &mut self.assigner)) {
            Ok(is_added) => self.found += u64::from(is_added),
            // Check-ins keep their records among the sign-in keys.
            Err(_) if name.starts_with(LEDGER_PREFIX.as_bytes()) => (),
            Err(_) if self.keys.parse_text(&name).is_none() => return Err(self.misfit(key)),
            Err(why) => return Err(why),
        }
        Ok(())
    }

    #[cold]
    fn misfit(&self, key: &[u8]) -> Error {
        let why = self.keys.misfit(key);
        match crate::inspect::pattern_for(key) {
            Some(pattern) => error!(Mismatch, "{why}; it does fit {pattern}"),
            None => why,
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
                match self.is_surveying() {
                    true => self.left_out.survey.read_entry(&mut rdb, kind, &key, &mut value)?,
                    false => rdb.skip_value(kind)?,
                }
                continue;
            }
            if !kind.is_string() && self.has_text_for_a_whole_name(&key) {
                rdb.skip_value(kind)?;
                continue;
            }
            ensure!(
                kind.is_string(),
                Mismatch,
                "the key {} holds a {}, not a string",
                QuotedKey(&key),
                kind.name
            );
            rdb.string(&mut value)?;
            self.add_copy(&key, &value)?;
        }
        self.origin.add(rdb.origin);
        Ok(())
    }

    /// The pattern `{uid}` fits every name, so other kinds of key are bound to be among its own.
    fn fits_every_name(&self) -> bool {
        self.keys.as_str() == "{uid}"
    }

    fn has_text_for_a_whole_name(&self, key: &[u8]) -> bool {
        self.fits_every_name() && !key.iter().all(u8::is_ascii_digit)
    }

    /// Takes the database's DBSIZE from before and after a scan. The activity warns if it shrank by
    /// more than a tenth.
    pub fn note_key_counts(&mut self, before: u64, after: u64) {
        self.scan.note_key_counts(before, after);
    }

    /// Adds to the activity's [warnings](Activity::warnings) a doubt that only the caller's client
    /// could raise.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// How many values in the range have been added.
    pub fn found(&self) -> u64 {
        self.found
    }
}

/// The options with what the keys imply: a map, or a range of whole weeks or months.
fn options_for(keys: &KeyPattern, options: &LoadOptions) -> Result<LoadOptions> {
    for date in options.start.into_iter().chain(options.end) {
        keys.check_names_all(Span::of(date, 1))?;
    }
    let whole = Period::of_keys(keys).expect_whole_ones_in(options.bounds()?)?;
    Ok(LoadOptions {
        start: options.start.and(Some(whole.first)),
        end: options.end.and(Some(whole.last)),
        ids: options.ids.clone().or_else(|| keys.as_options().map_ids.then(IdMap::new)),
        ..options.clone()
    })
}

fn of_event<'e, 'a>(
    events: &'e mut BTreeMap<String, Gathered<'a>>,
    keys: &KeyPattern,
    name: &[u8],
    options: &LoadOptions,
) -> Result<&'e mut Gathered<'a>> {
    let event = keys.event_in(name).ok_or_else(|| keys.misfit(name))?;
    if !events.contains_key(event) {
        ensure!(
            events.len() < MOST_NAMES,
            Limit,
            "there are more than {MOST_NAMES} events, such as {}: is that where the event stands?",
            Quoted(event)
        );
        events.insert(event.into(), Gathered::new(keys.for_event(event)?, options)?);
    }
    events.get_mut(event).ok_or_else(|| keys.misfit(name))
}

impl Activity<'_> {
    /// From database `db` of one RDB file, or of a cluster's several. Keys past their TTL are kept.
    ///
    /// ```no_run
    /// use std::fs::File;
    ///
    /// use daybits::activity::Activity;
    /// use daybits::inspect::inspect;
    ///
    /// let largest = inspect([File::open("dump.rdb")?], 0)?.remove(0);
    /// let keys = largest.keys.as_ref().ok_or("its notes say what is unsettled")?;
    /// let options = largest.plan(keys)?.into();
    /// let activity = Activity::from_rdb([File::open("dump.rdb")?], keys, 0, &options)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
