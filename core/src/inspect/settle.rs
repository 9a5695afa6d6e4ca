//! Chooses among a group's readings, in three steps.
//!
//! 1. A reading that another one explains away is out.
//! 2. Of the rest, those of the best standing are chosen. Several of them make a question.
//! 3. Any other that could still be right is a rival, and makes the choice a guess.

use std::cmp::Reverse;

use super::clock::Clock;
use super::doubt::Doubt;
use super::group::Group;
use super::readings::{BARE_MONTH, Reading, Side, Year};
use super::sense::Sense;
use super::vocabulary::{is_named_for_months, is_named_for_weeks};
use crate::keys::KeyPeriod;

/// Ten years.
const LONG_DAYS: usize = 3653;
/// So many periods with no key, where another reading has none, are no accident.
const MANY_GAPS: u32 = 8;

pub(super) struct Verdict<'g> {
    /// None if the names have no date, and several if it is unsettled.
    pub chosen: Vec<Sense<'g>>,
    pub rivals: Vec<Sense<'g>>,
}

pub(super) fn settle(group: &Group, clock: Option<Clock>) -> Verdict<'_> {
    let all = Vec::from_iter(group.sound_readings().filter_map(|date| Sense::of(group, date)));
    let is_left = |sense: &&Sense| !all.iter().any(|other| explains_away(group, other, sense));
    let senses = Vec::from_iter(all.iter().filter(is_left));

    let best = senses.iter().map(|sense| Standing::of(group, sense, clock)).min();
    let (mut chosen, mut rivals): (Vec<&Sense>, Vec<&Sense>) =
        senses.iter().partition(|sense| Some(Standing::of(group, sense, clock)) == best);
    let equals = chosen.clone();
    let is_beaten = |sense: &&Sense| equals.iter().any(|other| beats(group, other, sense));
    if !equals.iter().all(is_beaten) {
        rivals.extend(chosen.extract_if(.., |sense| is_beaten(sense)));
    }

    // A question may as well offer every reading that explains the whole name.
    let guess = chosen.first().filter(|sense| chosen.len() == 1 && !sense.is_in_question());
    rivals.retain(|rival| {
        rival.unexplained.is_empty()
            && guess.is_none_or(|guess| could_be_right(rival, guess, clock))
    });
    Verdict {
        chosen: chosen.into_iter().cloned().collect(),
        rivals: rivals.into_iter().cloned().collect(),
    }
}

/// By its names alone, since one user's group cannot be settled yet.
pub(super) fn likely_date(group: &Group) -> Option<&Reading> {
    let is_likely = |date: &&Reading| match date.joined {
        Some(_) => date.year == Year::Full,
        None if date.year == Year::Full => true,
        None if is_unusual(group, date) => false,
        None => date.year == Year::Short || group.is_padded(date),
    };
    let dates = group.sound_readings().filter(is_likely);
    dates.min_by_key(|date| {
        (date.misses, date.year, date.joined.is_some(), Reverse(date.format.len()))
    })
}

fn explains_away(group: &Group, winner: &Sense, loser: &Sense) -> bool {
    is_cut_from_a_whole_date(group, loser, winner.date)
        || stops_short_of_its_day(group, loser, winner)
        || is_against_the_name(group, loser.date, winner.date)
        || has_part_of_a_date_as_id(group, loser, winner)
        || differs_only_in_padding(loser.date, winner.date)
}

/// From October to December, a bare month gives the same dates as a padded one.
/// It rejects `{yyyyM}` for `sign:7:202611`, and accepts it once there is a `sign:7:20269`.
fn differs_only_in_padding(bare: &Reading, padded: &Reading) -> bool {
    bare.format == BARE_MONTH
        && padded.format == "yyyyMM"
        && padded.misses <= bare.misses
        && padded.shares_a_slot_with(bare)
        && padded.joined_side() == bare.joined_side()
}

/// Digits that belong with a whole year are no other date, unless that year may be an id.
/// In `act:7:2026-12-01`, it accepts 1 December 2026, and rejects January 2012. In
/// `sign:42202611`, it rejects the user 4220, since not every id would end in 20.
fn is_cut_from_a_whole_date(group: &Group, cut: &Sense, whole: &Reading) -> bool {
    let is_whole =
        whole.year == Year::Full && (whole.joined.is_none() || cut.date.joined.is_some());
    let lacks_only_century = [whole, cut.date].map(Reading::joined_side) == [Some(Side::Before); 2]
        && whole.format.ends_with(cut.date.format);
    let year_may_be_an_id = cut.uid.is_some_and(|uid| whole.uses(uid) && group.slots[uid].varies)
        && !group.is_set_apart(whole)
        && !lacks_only_century;
    let is_cut = cut.date.year != Year::Full && cut.date.shares_a_slot_with(whole);
    is_whole && is_cut && !year_may_be_an_id
}

/// It rejects a month in `act:7:2026-12-01`, and accepts one in `act:7:202612:01`.
fn stops_short_of_its_day(group: &Group, shorter: &Sense, day: &Sense) -> bool {
    let is_a_day = day.date.period == KeyPeriod::Day && day.date.joined.is_none();
    is_a_day
        && !shorter.date.period.is_daily()
        && shorter.uid.is_none_or(|uid| !day.date.uses(uid))
        && day.date.uses_every_slot_of(shorter.date)
        && day.date.year == Year::Full
        && group.is_set_apart(day.date)
}

/// Weeks and months look alike. It rejects May in `wau:202605`, and week 5 in `mau:202605`.
fn is_against_the_name(group: &Group, date: &Reading, other: &Reading) -> bool {
    let is_named = match (date.period, other.period) {
        (KeyPeriod::Month, KeyPeriod::Week) => is_named_for_weeks(&group.shape),
        (KeyPeriod::Week, KeyPeriod::Month) => is_named_for_months(&group.shape),
        _ => false,
    };
    is_named && date.shares_a_slot_with(other) && other.misses == 0
}

/// A number that is written as part of a date, padded or joined to it, is no id.
/// It rejects the user 09 in `stat:2026/09`, and accepts the user 9 in `stat:2026:9`.
fn has_part_of_a_date_as_id(group: &Group, sense: &Sense, longer: &Sense) -> bool {
    let date = longer.date;
    let Some((uid, ids)) = sense.uid.zip(sense.ids(group)) else { return false };
    let is_plain_date = date.joined.is_none()
        && date.misses == 0
        && date.period != KeyPeriod::Hour
        && longer.doubt != Some(Doubt::Padding);
    is_plain_date
        && date.uses(uid)
        && (date.uses_every_slot_of(sense.date) || !ids.varies)
        && (ids.has_leading_zero || group.is_set_apart(date))
}

/// What counts against a sense. The first field weighs most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Standing {
    leaves_something_open: bool,
    has_misses: bool,
    year: Year,
    is_untimely: bool,
    has_joined_id: bool,
    is_unusual: bool,
}

impl Standing {
    fn of(group: &Group, sense: &Sense, clock: Option<Clock>) -> Self {
        let date = sense.date;
        let is_untimely = clock.is_some_and(|clock| clock.speaks_against(date));
        // Two digits that make an unlikely year prove nothing: `dau:1201` is hardly January 2012.
        let year = if is_untimely && date.year == Year::Short { Year::Absent } else { date.year };
        Self {
            leaves_something_open: sense.doubt.is_some() || !sense.unexplained.is_empty(),
            has_misses: date.misses > 0,
            year,
            is_untimely,
            has_joined_id: date.joined.is_some(),
            is_unusual: is_unusual(group, date),
        }
    }
}

/// Where the name does not say, months are the custom.
pub(super) fn is_unusual(group: &Group, date: &Reading) -> bool {
    match date.period {
        KeyPeriod::Week => !is_named_for_weeks(&group.shape),
        KeyPeriod::Month => is_named_for_weeks(&group.shape) || date.format == BARE_MONTH,
        _ => false,
    }
}

/// Whether the evidence favours one of two senses that otherwise stand equal.
fn beats(group: &Group, winner: &Sense, loser: &Sense) -> bool {
    let (ours, theirs) = (winner.date, loser.date);
    if ours.uses_every_slot_of(theirs) && ours.fields.len() > theirs.fields.len() {
        return takes_no_likely_id(group, ours, loser);
    }
    outdoes_a_fixed_year(group, winner, theirs) || spans_far_fewer_days(ours, theirs)
}

/// A longer date wins, unless the part that it adds could as well be the loser's id.
/// It accepts a day in `sign:2026:05:07`, and rejects one in `sign:2026:5:7` beside `sign:2026:5:8`.
fn takes_no_likely_id(group: &Group, longer: &Reading, loser: &Sense) -> bool {
    let ids = loser.uid.filter(|&uid| longer.uses(uid)).and(loser.ids(group));
    group.is_set_apart(longer) || ids.is_none_or(|ids| ids.has_leading_zero || !ids.varies)
}

/// A date of more digits beats a year that never varies, if it leaves a user or is a day.
/// In `sign:2031:202605`, it accepts May 2026 and rejects the year 2031.
fn outdoes_a_fixed_year(group: &Group, winner: &Sense, theirs: &Reading) -> bool {
    let digits = |date: &Reading| date.format.replace([' ', '?'], "").len();
    let is_fixed_year = theirs.period == KeyPeriod::Year
        && theirs.fields.iter().all(|field| !group.slots[field.0].varies);
    let explains_the_rest = winner.uid.is_some() || winner.date.period.is_daily();
    is_fixed_year && explains_the_rest && digits(winner.date) > digits(theirs)
}

/// Read from the wrong end, the days of one month are thirty years. From `dau:01-05-26` to
/// `dau:30-05-26`, it accepts the day first and rejects the year first.
fn spans_far_fewer_days(ours: &Reading, theirs: &Reading) -> bool {
    let days = |date: &Reading| date.span().map_or(0, |span| span.len());
    days(theirs) > LONG_DAYS.max(4 * days(ours))
}

/// With one byte in `sign:7:202605`, it accepts week 5 beside May. It rejects weeks once there
/// are keys from 202511 to 202602, which would leave forty weeks without any.
fn could_be_right(rival: &Sense, guess: &Sense, clock: Option<Clock>) -> bool {
    let (theirs, ours) = (rival.date, guess.date);
    let is_untimely = |date| clock.is_some_and(|clock| clock.speaks_against(date));
    let is_far_worse = theirs.misses > ours.misses
        || rival.doubt == Some(Doubt::Name)
        || is_untimely(theirs) && !is_untimely(ours)
        || theirs.gaps() >= MANY_GAPS && ours.gaps() == 0 && ours.dates.len() > 1
        || spans_far_fewer_days(ours, theirs);
    // As the month is in `sign:7:2026-05-01`, if that is the only day so far.
    let is_only_shorter = rival.uid == guess.uid && ours.fields.len() > theirs.fields.len();
    // As the month is in `sign:7:202605`, if no id is past 12.
    let is_any_small_id =
        theirs.year == Year::Absent && ours.year == Year::Full && !theirs.shares_a_slot_with(ours);
    // As the user 13 is in `login:20260513`, if that is the only key.
    let is_any_lone_day = ours.joined.is_none()
        && ours.dates.len() == 1
        && theirs.joined.as_ref().is_some_and(|joined| !joined.ids.varies);
    !(is_far_worse
        || is_only_shorter && ours.uses_every_slot_of(theirs)
        || is_any_small_id
        || is_any_lone_day)
}
