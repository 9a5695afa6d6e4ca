//! A product's keys and rules, checked once.

use super::command::Bit;
use super::record::PREFIX;
use crate::Date;
use crate::bitmap::check_offset;
use crate::date::Span;
use crate::error::{Quoted, Result, ensure, error};
use crate::ids::Id;
use crate::keys::KeyPattern;
use crate::streaks::Rules;

/// How a product's check-ins work. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The rules. Here `grace` is on unless told.
    pub rules: Rules,
    /// Per-user keys that mark the days which were made up. `makeup_days` requires them.
    pub makeup_keys: Option<KeyPattern>,
    /// Per-day keys, in which today's own check-in sets the user's bit.
    pub dau_keys: Option<KeyPattern>,
    /// Keys expire this many days after their last day. A key that a rule still needs is kept.
    pub retention_days: Option<u32>,
    /// Refuses a user whose bit in the DAU keys would be past this offset.
    pub max_offset: Option<u32>,
    /// Keeps each user's `total` and `longest` over their whole life, whatever keys expire.
    pub lifetime: bool,
    /// Keeps a [leaderboard](super::CheckIns::leaderboard) current. It implies `lifetime`.
    pub board: bool,
    /// Goes before the name of every key, the record's too, as a JavaScript client's `keyPrefix`
    /// does. Use it to share users with a program whose client has one.
    pub key_prefix: String,
    /// Whether the server is a cluster, where one command cannot span slots.
    pub cluster: bool,
}

#[derive(Debug)]
pub(super) struct Setup {
    pub keys: KeyPattern,
    pub options: Options,
}

impl Setup {
    /// A request reaches ten years back at most, as each key in reach is read.
    pub const FARTHEST_DAYS: u32 = 3660;
    /// Servers' dates differ by a day or two at most, across time zones.
    pub const CLOCK_DAYS: u32 = 2;

    pub fn new(keys: KeyPattern, mut options: Options) -> Result<Self> {
        options.rules.grace.get_or_insert(true);
        options.lifetime |= options.board;
        let Options { rules, makeup_keys, dau_keys, .. } = &options;
        rules.check()?;
        ensure!(
            rules.makeup_days <= Self::FARTHEST_DAYS,
            Range,
            "a make-up goes back at most {} days",
            Self::FARTHEST_DAYS
        );
        ensure!(
            makeup_keys.as_ref().map_or(rules.makeup_days == 0, |marks| marks.undated_key("")
                != keys.undated_key("")),
            Invalid,
            "a make-up also writes a mark: give the make-up keys, a pattern of their own"
        );
        for pattern in [&keys].into_iter().chain(makeup_keys) {
            ensure!(
                !pattern.layout().bit_is_user(),
                Invalid,
                "check-ins are kept in per-user keys, and {} has no {{uid}}",
                Quoted(pattern.as_str())
            );
            ensure!(
                !pattern.period().is_daily(),
                Invalid,
                "check-ins need a key for each week, month or year, and {} is one for each day",
                Quoted(pattern.as_str())
            );
        }
        ensure!(
            dau_keys.as_ref().is_none_or(|keys| keys.layout().bit_is_user()),
            Invalid,
            "the DAU keys are per-day keys, such as dau:{{yyyy-MM-dd}}"
        );
        for pattern in [&keys].into_iter().chain(makeup_keys).chain(dau_keys) {
            pattern.text_names().check_writable()?;
            ensure!(
                pattern.as_options().year.is_none() || pattern.names_all(rules.campaign()),
                Invalid,
                "the names of {} come round again each year: give a campaign that starts and ends within theirs",
                Quoted(pattern.as_str())
            );
        }
        let setup = Self { keys, options };
        setup.check_hash_tags().map(|()| setup)
    }

    pub fn rules(&self) -> &Rules {
        &self.options.rules
    }

    /// Whether a figure or a reward depends on every day that the user has ever signed.
    pub fn keeps_archive(&self) -> bool {
        self.options.lifetime || self.rules().milestones_once
    }

    fn user_patterns(&self) -> impl Iterator<Item = &KeyPattern> {
        [&self.keys].into_iter().chain(&self.options.makeup_keys)
    }

    /// Whether a make-up of this day can be written. A day before an epoch has no bit.
    pub fn has_bits_for(&self, date: Date) -> bool {
        self.user_patterns().all(|keys| keys.days_around(date).is_ok())
    }

    /// The first pattern whose keys a cluster would not put in the slot of this user's record.
    fn pattern_in_another_slot(&self, uid: &str) -> Option<&KeyPattern> {
        let prefix = &self.options.key_prefix;
        let record = format!("{prefix}{}", self.record_name(uid));
        self.user_patterns().filter(|_| self.options.cluster).find(|keys| {
            let key = format!("{prefix}{}", keys.key(Date::MAX, Some(uid.into()), 0));
            hash_tag(&key).is_none() || hash_tag(&key) != hash_tag(&record)
        })
    }

    fn check_hash_tags(&self) -> Result<()> {
        let Some(keys) = self.pattern_in_another_slot("7") else { return Ok(()) };
        let plain = keys.as_str().replace("{{", "").replace("}}}", "}").replace("}}", "");
        Err(error!(
            Invalid,
            "on a cluster, all of a user's keys need one hash tag: write {} as {}",
            Quoted(keys.as_str()),
            Quoted(&plain.replace("{uid}", "{{{uid}}}"))
        ))
    }

    /// It is serialised like the user's other keys, so that two products never share one.
    pub fn record_key(&self, uid: &str) -> Result<Vec<u8>> {
        self.keys.stored_name(&self.record_name(uid))
    }

    /// A page of the user's backlog. Its name has the record's hash tag.
    pub fn page_key(&self, uid: &str, page: u32) -> Result<Vec<u8>> {
        self.keys.stored_name(&format!("{PREFIX}page-{page}:{}", self.keys.undated_key(uid)))
    }

    /// No user has an empty id, so this is nobody's record.
    pub fn board_key(&self) -> Result<Vec<u8>> {
        self.keys.stored_name(&format!("{PREFIX}board:{}", self.keys.undated_key("")))
    }

    /// What tells this product's users from another's, in a store that they share.
    pub fn product_name(&self) -> String {
        format!("{}{}", self.options.key_prefix, self.keys.undated_key("{uid}"))
    }

    fn record_name(&self, uid: &str) -> String {
        format!("{PREFIX}{}", self.keys.undated_key(uid))
    }

    /// Refuses a user whose keys cannot be read back, are somebody else's, or cannot go together.
    pub fn check_uid(&self, uid: &str) -> Result<()> {
        for keys in self.user_patterns() {
            let key = keys.key(keys.last_day(), Some(uid.into()), 0);
            keys.stored_name(&key)?;
            ensure!(
                keys.parse_text(key.as_bytes()).is_some_and(|parsed| parsed.uid == Some(uid)),
                Invalid,
                "the id {} is empty or has a colon, so {} could not give it back",
                Quoted(uid),
                Quoted(keys.as_str())
            );
            self.check_is_own(&key, uid)?;
        }
        ensure!(
            self.pattern_in_another_slot(uid).is_none(),
            Invalid,
            "the id {} would empty its keys' hash tag, and a cluster would part them: use one that does not start with }}",
            Quoted(uid)
        );
        Ok(())
    }

    /// Of two users who would share a key, the one with the longer id has part of a pattern in it.
    fn check_is_own(&self, key: &str, uid: &str) -> Result<()> {
        for keys in self.user_patterns() {
            let owner = keys.parse_text(key.as_bytes()).and_then(|parsed| parsed.uid);
            if let Some(owner) = owner.filter(|owner| owner.len() < uid.len()) {
                return Err(error!(
                    Invalid,
                    "a key of the id {} would also be the key of {} in {}: put a colon before {{uid}} in both patterns",
                    Quoted(uid),
                    Quoted(owner),
                    Quoted(keys.as_str())
                ));
            }
        }
        Ok(())
    }

    pub fn dau_slot(&self, uid: Id, today: Date) -> Result<Option<Bit>> {
        let Some(keys) = &self.options.dau_keys else { return Ok(None) };
        if !self.rules().campaign().contains(today) && !keys.names_all(Span::of(today, 1)) {
            return Ok(None);
        }
        ensure!(
            keys.user_bit(uid).is_ok(),
            Range,
            "the DAU keys have a bit for each whole number up to {}, and none for the id {}: check users in by a numeric id, or leave the DAU keys out and count daily users by loading the sign-in keys with an IdMap",
            u32::MAX,
            Quoted(&uid.to_string())
        );
        let slot = Bit::locate(keys, today, uid)?;
        check_offset(slot.offset.into(), self.options.max_offset.unwrap_or(u32::MAX))?;
        Ok(Some(slot))
    }
}

/// What a cluster hashes in place of the whole name.
fn hash_tag(key: &str) -> Option<&str> {
    let (tag, _) = key.split_once('{')?.1.split_once('}')?;
    Some(tag).filter(|tag| !tag.is_empty())
}
