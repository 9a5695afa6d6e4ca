//! The ways to load a family, where the keys allow more than one.

use super::clock::Clock;
use super::first_day::{self, FirstDay};
use super::group::{Group, Variation};
use super::name::JAVA;
use super::need::Need;
use super::pattern::{IdPrefix, pattern_of, with_a_word_as_id};
use super::plan::LoadPlan;
use super::readings::{ANY_YEAR, Year};
use super::sense::Sense;
use crate::keys::{KeyPattern, Options, Serializer};
use crate::{Date, Result};

/// Ids up to here cost 2 MB a day as offsets, however few they are.
const SMALL_IDS: u64 = 1 << 24;

/// One way to read a [`Family`](super::Family). Only the keys' owner can tell which is right.
///
/// ```
/// use daybits::inspect::Inspector;
/// use daybits::keys::KeyPattern;
///
/// let mut inspector = Inspector::default();
/// inspector.add(b"dau:05-06-2026", b"\x60");
/// let family = &inspector.finish()?[0];
/// let [day_first, month_first] = &family.offers[..] else { panic!() };
/// assert_eq!(month_first.pattern, "dau:{MM-dd-yyyy}");
///
/// let keys = KeyPattern::with_options(&day_first.pattern, day_first.options.clone())?;
/// assert_eq!(family.plan(&keys)?.start, Some("2026-06-05".parse()?));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// The names, read this way.
    pub pattern: String,
    /// The options that go with that pattern.
    pub options: Options,
    /// The options that must be added to those.
    pub needs: Vec<Need>,
    /// What the keys then are, such as "each key is everyone's day, from 2026-06-05 to 2026-06-05".
    pub meaning: String,
    /// The ids in other families' keys that the pattern fits too, with `*` for any text.
    pub not_users: Vec<String>,
    pub(super) plan: LoadPlan,
}

impl Offer {
    /// One for each shift and each spelling of the ids that could be right, the likeliest first.
    pub(super) fn all_for(group: &Group, sense: &Sense, clock: Option<Clock>) -> Vec<Self> {
        let pattern = pattern_of(group, Some(sense));
        let Some(ids) = sense.ids(group) else {
            return vec![Self::of_everyone(group, sense, pattern)];
        };
        let mut offers = Vec::new();
        for (pattern, map_ids) in spellings(group, pattern, ids) {
            offers.extend(Self::of_one_user(group, sense, clock, &pattern, map_ids));
        }
        offers
    }

    /// For names with no id, in case they are all one user's.
    pub(super) fn with_words_as_ids(
        group: &Group,
        sense: &Sense,
        clock: Option<Clock>,
    ) -> Vec<Self> {
        let patterns = with_a_word_as_id(&pattern_of(group, Some(sense)));
        let offers = |pattern: &String| Self::of_one_user(group, sense, clock, pattern, true);
        patterns.iter().flat_map(offers).collect()
    }

    /// For names in which one thing varies, in case that is an id and they have no date. In a name
    /// that is alone, the last word may be one.
    pub(super) fn with_an_epoch(group: &Group) -> Vec<Self> {
        let pattern = pattern_of(group, None);
        let spellings = match group.varying_slots(None)[..] {
            [] => Vec::from_iter(with_a_word_as_id(&pattern).pop().map(|pattern| (pattern, true))),
            [slot] => spellings(group, pattern, &group.slots[slot]),
            _ => Vec::new(),
        };
        let offer = |(pattern, map_ids)| Self {
            pattern,
            options: Options { map_ids, ..naming_of(group) },
            needs: vec![Need::Epoch],
            meaning: "each key is one user's whole history".into(),
            not_users: Vec::new(),
            plan: LoadPlan { start: None, end: None, allow_missing: false, ignore_strays: false },
        };
        spellings.into_iter().map(offer).collect()
    }

    /// For names in which no date was believed, such as `seen:1201` beside `seen:1202`.
    pub(super) fn with_an_unlikely_date(group: &Group) -> Vec<Self> {
        let dates =
            group.sound_readings().filter(|date| date.joined.is_none() && date.period.is_daily());
        let senses = dates.map(|date| Sense::of_everyone(group, date));
        let whole = senses.filter(|sense| sense.unexplained.is_empty());
        whole.flat_map(|sense| Self::all_for(group, &sense, None)).collect()
    }

    fn of_everyone(group: &Group, sense: &Sense, pattern: String) -> Self {
        let date = sense.date;
        let days = date.span().filter(|_| date.year != Year::Absent);
        let plan = LoadPlan {
            start: days.map(|days| days.first),
            end: days.map(|days| days.last),
            // The tallies do not show whether each segment or event has every day.
            allow_missing: days.is_some() && (date.gaps() > 0 || !sense.unexplained.is_empty()),
            ignore_strays: false,
        };
        let needs = [
            (date.year == Year::Absent).then_some(Need::Year),
            pattern.contains("{segment").then_some(Need::SegmentSize),
            pattern.contains("{event}").then_some(Need::Event),
        ];
        Self {
            meaning: format!("each key is everyone's {}{}", date.period.name(), range_of(plan)),
            pattern,
            options: naming_of(group),
            not_users: Vec::new(),
            needs: needs.into_iter().flatten().collect(),
            plan,
        }
    }

    fn of_one_user(
        group: &Group,
        sense: &Sense,
        clock: Option<Clock>,
        pattern: &str,
        map_ids: bool,
    ) -> Vec<Self> {
        let date = sense.date;
        let with_shift = |shift: u32| {
            let mut offer = Self::of_everyone(group, sense, pattern.into());
            offer.options = Options { shift: shift.into(), map_ids, ..offer.options };
            offer.plan.end = offer.plan.end.and(first_day::last_signed(date, shift));
            offer.plan.ignore_strays = first_day::strays(group, date, shift) > 0;
            offer.meaning =
                format!("each key is one user's {}{}", date.period.name(), range_of(offer.plan));
            if !date.period.is_daily() {
                offer.meaning += &format!(", with its first day at bit {shift}");
            }
            offer
        };
        FirstDay::of(group, date, clock).shifts().into_iter().map(with_shift).collect()
    }

    pub(super) fn can_be_loaded(&self) -> bool {
        self.name_reader().is_ok()
    }

    /// A pattern that reads its names. What it needs is made up, so the days may be wrong.
    pub(super) fn name_reader(&self) -> Result<KeyPattern> {
        let mut options = self.options.clone();
        options.epoch = self.needs.contains(&Need::Epoch).then_some(Date::MIN);
        options.year = self.needs.contains(&Need::Year).then_some(ANY_YEAR as i32);
        options.segment_size = self.needs.contains(&Need::SegmentSize).then_some(1);
        KeyPattern::with_options(&self.pattern, options)
    }
}

pub(super) fn naming_of(group: &Group) -> Options {
    let is_java = group.shape.first() == Some(&JAVA);
    Options { serializer: is_java.then_some(Serializer::Java), ..Options::default() }
}

/// The pattern, and one whose ids take in the text before them. Each says if its ids need a map.
fn spellings(group: &Group, pattern: String, ids: &Variation) -> Vec<(String, bool)> {
    let are_sparse = ids.largest > SMALL_IDS.max(64 * group.count).min(u32::MAX.into());
    let prefix = IdPrefix::of(&pattern, ids);
    let plain = (pattern, ids.has_text || ids.has_leading_zero || are_sparse);
    match prefix {
        Some(prefix) if prefix.is_likely => vec![(prefix.pattern, true), plain],
        Some(prefix) => vec![plain, (prefix.pattern, true)],
        None => vec![plain],
    }
}

fn range_of(plan: LoadPlan) -> String {
    let range = plan.start.zip(plan.end);
    range.map_or(String::new(), |(start, end)| format!(", from {start} to {end}"))
}
