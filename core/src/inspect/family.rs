//! A group in words: its pattern, how to load it, and what is in doubt.

use super::clock::Clock;
use super::doubt::Doubt;
use super::first_day::{self, FirstDay};
use super::group::Group;
use super::guess::{answers, guesses};
use super::need::Need;
use super::offer::{Offer, naming_of};
use super::pattern::pattern_of;
use super::readings::{Reading, Year};
use super::sense::Sense;
use super::settle::{Verdict, settle};
use super::values::Holds;
use super::vocabulary::is_named_for_months;
use crate::Date;
use crate::keys::{KeyPattern, KeyPeriod, Options};

/// The string keys whose names differ only in ids and dates.
///
/// ```
/// use daybits::inspect::{Holds, Inspector};
///
/// let mut inspector = Inspector::default();
/// inspector.add(b"dau:2026-05-01", b"\x60");
/// inspector.add(b"dau:2026-05-03", b"\x40");
/// let family = &inspector.finish()?[0];
/// assert_eq!(family.pattern, "dau:{yyyy-MM-dd}");
/// assert_eq!((family.holds, family.count, family.gaps), (Holds::Bitmap, 2, 1));
/// assert_eq!(family.keys, Some("dau:{yyyy-MM-dd}".parse()?));
/// # Ok::<(), daybits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Family {
    /// Its names as a pattern, with bytes that are no text as `\xNN`.
    pub pattern: String,
    /// One of its names.
    pub example: Vec<u8>,
    /// How many keys it has.
    pub count: u64,
    /// What their values are.
    pub holds: Holds,
    /// How to load it. It is `None` unless they are bitmaps with one reading, and the notes say why.
    pub keys: Option<KeyPattern>,
    /// The first day of its earliest key.
    pub start: Option<Date>,
    /// The last day of its latest key; for per-user keys, the last that anyone signed.
    pub end: Option<Date>,
    /// The bit of a per-user key's first day, if the values show it.
    pub shift: Option<u32>,
    /// How many periods in between have no key.
    pub gaps: u32,
    /// How many per-user values have a bit that can be no day.
    pub strays: u64,
    /// What was inferred and from what, what is unsettled, and what to pass.
    pub notes: Vec<String>,
    /// The options that those notes ask for.
    pub needs: Vec<Need>,
    /// The guesses in `keys` that could move a date or make up a user. Show them before any figure.
    pub warnings: Vec<String>,
    /// Each way to read it, if it is unsettled or has a warning. The first is the likeliest.
    pub offers: Vec<Offer>,
    /// The ids in other families' keys that its pattern fits too, with `*` for any text.
    pub not_users: Vec<String>,
    /// When the keys were read, in seconds since 1970, if the backup or the caller said.
    pub taken_at: Option<i64>,
    pub(crate) is_dated: bool,
    /// The serializer and `map_ids` that were found, even if `keys` is `None`.
    pub(super) options: Options,
}

impl Family {
    pub(super) fn of(group: &Group, clock: Option<Clock>) -> Self {
        let verdict = settle(group, clock);
        let senses = &verdict.chosen[..];
        let mut family = Self {
            pattern: pattern_of(group, senses.first()),
            example: group.example.clone(),
            holds: group.values.holds(),
            is_dated: !senses.is_empty(),
            notes: Vec::new(),
            options: naming_of(group),
            ..Self::ungrouped(group.count)
        };
        if family.options.serializer.is_some() {
            family.note("the names are Java objects, so the KeyPattern has serializer=\"java\"");
        }
        if let [sense] = senses {
            family.take_dates(sense.date);
        }
        if family.holds == Holds::Bitmap || group.values.are_digits_by_chance() {
            family.make_offers(group, &verdict, clock);
        }
        match (family.holds, senses) {
            (Holds::Bitmap, [sense]) => family.explain(group, sense, clock),
            (Holds::Bitmap, []) if family.pattern.contains("{uid}") => family.ask_for(Need::Epoch),
            (Holds::Bitmap, []) => family.note("the name has no date, so it says nothing of days"),
            (Holds::HyperLogLog, _) => family.note("these hold no users: count them with PFCOUNT"),
            (Holds::Roaring, _) => family.note("convert each value with Bitmap.from_roaring"),
            _ => (),
        }
        if senses.len() > 1 {
            let patterns =
                senses.iter().map(|sense| format!("{:?}", pattern_of(group, Some(sense))));
            let patterns = Vec::from_iter(patterns).join(" or ");
            family.note(format!("unsettled: the names read as {patterns}, so pass the right one"));
        }
        if group.may_be_short {
            family.note(
                "some of its keys may be among those of *, so its count and dates may fall short",
            );
        }
        family
    }

    /// The last step, once its neighbours have had their say.
    pub(super) fn finish(&mut self) {
        if self.keys.is_none() {
            // Nothing is guessed where everything is asked.
            self.warnings.clear();
        } else if self.warnings.is_empty() {
            self.offers.clear();
        }
    }

    pub(super) fn ungrouped(count: u64) -> Self {
        Self {
            pattern: "*".into(),
            example: Vec::new(),
            count,
            holds: Holds::Other,
            keys: None,
            start: None,
            end: None,
            shift: None,
            gaps: 0,
            strays: 0,
            notes: vec!["these names are too long or too unlike each other to group".into()],
            is_dated: false,
            needs: Vec::new(),
            warnings: Vec::new(),
            offers: Vec::new(),
            not_users: Vec::new(),
            taken_at: None,
            options: Options::default(),
        }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    fn ask_for(&mut self, need: Need) {
        self.needs.push(need);
        self.note(need.note());
    }

    fn take_dates(&mut self, date: &Reading) {
        if date.misses > 0 {
            self.count -= date.misses;
            self.note(format!("{} more names like these have no real date", date.misses));
        }
        if let Some(span) = date.span().filter(|_| date.year != Year::Absent) {
            self.start = Some(span.first);
            self.end = Some(span.last);
            self.gaps = date.gaps();
        }
    }

    fn make_offers(&mut self, group: &Group, verdict: &Verdict, clock: Option<Clock>) {
        let senses = verdict.chosen.iter().chain(&verdict.rivals);
        let mut offers =
            Vec::from_iter(senses.flat_map(|sense| Offer::all_for(group, sense, clock)));
        for guess in guesses(group, verdict, clock) {
            self.warnings.push(guess.warning);
            offers.extend(guess.offers);
        }
        for sense in verdict.chosen.iter().filter(|sense| sense.is_in_question()) {
            offers.extend(answers(group, sense, clock));
        }
        let is_one_name = group.count == 1 && !verdict.chosen.is_empty();
        if !is_one_name && verdict.chosen.iter().all(|sense| may_have_no_date(group, sense)) {
            offers.extend(Offer::with_an_epoch(group));
        }
        if verdict.chosen.is_empty() {
            offers.extend(Offer::with_an_unlikely_date(group));
        }
        for offer in offers.into_iter().filter(Offer::can_be_loaded) {
            if !self.offers.contains(&offer) && has_text_names(group) {
                self.offers.push(offer);
            }
        }
    }

    /// Gives it `keys`, unless something stands in the way.
    fn explain(&mut self, group: &Group, sense: &Sense, clock: Option<Clock>) {
        let likeliest = Offer::all_for(group, sense, clock).swap_remove(0);
        self.pattern = likeliest.pattern;
        self.options.map_ids = likeliest.options.map_ids;
        self.end = likeliest.plan.end;
        if sense.uid.is_some() {
            self.take_first_day(group, sense.date, FirstDay::of(group, sense.date, clock));
        }
        likeliest.needs.into_iter().for_each(|need| self.ask_for(need));
        let obstacles = obstacles(group, sense);
        let is_settled = self.needs.is_empty() && obstacles.is_empty();
        self.notes.extend(obstacles);
        self.note_assumptions(group, sense);
        let has_later_day = |clock: Clock| match sense.uid {
            Some(_) => self.end > Some(clock.latest),
            None => clock.is_before(sense.date),
        };
        if clock.is_some_and(has_later_day) {
            self.note("its last day had not begun when the keys were read");
        }
        if is_settled {
            let keys = KeyPattern::with_options(&self.pattern, likeliest.options);
            self.keys = keys.inspect_err(|why| self.notes.push(why.to_string())).ok();
        }
    }

    fn take_first_day(&mut self, group: &Group, date: &Reading, first_day: FirstDay) {
        self.shift = first_day.shift();
        self.strays = first_day::strays(group, date, self.shift.unwrap_or(0));
        if self.strays > 0 {
            self.note(format!(
                "{} values have a bit that can be no day: to drop those bits, load with stray=\"ignore\"",
                self.strays
            ));
        }
        let [firsts, seconds] = group.values.with_bit;
        match first_day {
            FirstDay::Known(1) if date.one_over == 0 => self.note(
                "shift=1, as the first day is bit 1: were it bit 0, the last day would not have begun when the keys were read",
            ),
            FirstDay::Known(1) | FirstDay::Guessed(1) => self.note(format!(
                "shift=1, as the first day seems to be bit 1: of {} values, {firsts} have bit 0, {seconds} have bit 1, and {} end one bit past their days. If nobody came on any first day, it is 0",
                group.values.seen, date.one_over
            )),
            FirstDay::Unknown => self.ask_for(Need::Shift),
            _ => (),
        }
    }

    fn note_assumptions(&mut self, group: &Group, sense: &Sense) {
        let Sense { date, uid, .. } = sense;
        if self.options.map_ids {
            self.note("the ids are text or large, so they are loaded through an IdMap");
        }
        if date.year == Year::Short {
            self.note("the year has two digits, and is read as 20yy");
        }
        let may_be_weeks =
            uid.is_none() && !is_named_for_months(&group.shape) || group.values.longest == 1;
        match date.period {
            KeyPeriod::Month if may_be_weeks => self.note(
                "the number after the year is read as a month: if it is a week, write w for M",
            ),
            KeyPeriod::Week => self.note("the weeks are read as ISO weeks, from Monday"),
            KeyPeriod::Day if uid.is_some() => {
                self.note("a user counts as active on the day of each key that has a bit set");
            }
            KeyPeriod::Hour => self.note("the last number is read as an hour, not as a segment"),
            _ => (),
        }
        if self.gaps > 0 {
            let period = if date.period.is_daily() { "day" } else { date.period.name() };
            self.note(format!(
                "no key has {} of the {period}s in between: if nobody was active then, load with missing=\"empty\"; if keys expired, with a later start",
                self.gaps
            ));
        }
    }

    /// Its pattern, as code would spell it.
    pub(super) fn spelt(&self) -> String {
        let serializer = self.options.serializer.map(|_| " with serializer=\"java\"");
        format!("\"{}\"{}", self.pattern, serializer.unwrap_or_default())
    }

    pub(crate) fn suggestion(&self) -> String {
        match self.start.zip(self.end) {
            Some((start, end)) => format!("{} from {start} to {end}", self.spelt()),
            None => self.spelt(),
        }
    }
}

/// Whether the date leaves no separate id, or proves too little to rule out that it is none.
fn may_have_no_date(group: &Group, sense: &Sense) -> bool {
    let date = sense.date;
    let is_the_only_number =
        date.fields.len() == 1 && (sense.uid.is_none() || date.joined.is_some());
    let fits_one_user = group.values.longest < super::Inspector::HEAD;
    fits_one_user && (is_the_only_number || date.year == Year::Absent)
}

fn has_text_names(group: &Group) -> bool {
    str::from_utf8(&group.shape).is_ok() && !group.shape.iter().any(u8::is_ascii_control)
}

/// What the user must settle, besides options, before the keys can be loaded.
fn obstacles(group: &Group, sense: &Sense) -> Vec<String> {
    let has_other_weeks = sense.date.period == KeyPeriod::Week && sense.date.misses > 0;
    let causes = [
        sense.doubt.and_then(Doubt::question),
        has_other_weeks.then_some(
            "unsettled: some of these are no ISO weeks, so the others may start on other days too",
        ),
        (sense.unexplained.len() > 1).then_some("write one of its values in the place of each *"),
        (!has_text_names(group))
            .then_some("the names are not text, so no pattern is given for them"),
    ];
    causes.into_iter().flatten().map(String::from).collect()
}
