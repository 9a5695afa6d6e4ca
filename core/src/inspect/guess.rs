//! The guesses within one reading. Each is usually right, so the keys still load. But each could
//! move a date or make up a user, so it is a warning, with the offers that undo it.

use super::Inspector;
use super::clock::Clock;
use super::doubt::{Doubt, is_surely_hours};
use super::first_day::FirstDay;
use super::group::Group;
use super::offer::Offer;
use super::pattern::{IdPrefix, pattern_of};
use super::readings::Year;
use super::sense::Sense;
use super::settle::{Verdict, is_unusual};
use super::vocabulary::is_named_for_everyone;
use crate::error::{Quoted, QuotedKey};
use crate::keys::KeyPeriod;

/// Fewer words than this in one place may as well be a product's platforms or events.
const ENOUGH_WORDS: usize = 8;

pub(super) struct Guess {
    pub warning: String,
    /// Those besides the offers of the reading itself and of its rivals.
    pub offers: Vec<Offer>,
}

impl Guess {
    fn new(warning: String) -> Self {
        Self { warning, offers: Vec::new() }
    }
}

pub(super) fn guesses(group: &Group, verdict: &Verdict, clock: Option<Clock>) -> Vec<Guess> {
    let Some(sense) = verdict.chosen.first() else { return Vec::new() };
    let guesses = [
        of_the_date(group, &verdict.rivals),
        of_a_short_year(group, sense, clock),
        of_the_first_day(group, sense, clock),
        of_hours(group, sense, clock),
        of_unnamed_weeks(group, sense),
        of_few_ids(group, sense, clock),
        of_lone_bits(group, sense, clock),
        of_an_id_prefix(group, sense),
    ];
    guesses.into_iter().flatten().collect()
}

/// The readings that a question must offer besides those that the names gave.
pub(super) fn answers(group: &Group, sense: &Sense, clock: Option<Clock>) -> Vec<Offer> {
    let may_be_one_users = group.values.longest < Inspector::HEAD;
    if sense.doubt == Some(Doubt::FewUsers) {
        return Offer::with_words_as_ids(group, sense, clock);
    }
    let other = match sense.uid {
        Some(_) if sense.doubt == Some(Doubt::Name) && sense.date.joined.is_none() => {
            Some(Sense::of_everyone(group, sense.date))
        }
        // As in `act:7:2026-12-01` beside `act:8:2026-12-01`, with a bit for each hour.
        None if may_be_one_users && sense.date.period == KeyPeriod::Day => {
            Sense::of_one_user(group, sense.date)
        }
        _ => None,
    };
    other.map_or(Vec::new(), |other| Offer::all_for(group, &other, clock))
}

/// With one byte in `sign:7:202605`, May is a guess, since it may be week 5.
fn of_the_date(group: &Group, rivals: &[Sense]) -> Option<Guess> {
    let patterns = Vec::from_iter(rivals.iter().map(|rival| pattern_of(group, Some(rival))));
    let patterns = Vec::from_iter(patterns.iter().map(|pattern| Quoted(pattern).to_string()));
    (!rivals.is_empty()).then(|| {
        Guess::new(format!(
            "the dates are a guess, since names such as {} also read as {}",
            QuotedKey(&group.example),
            patterns.join(" or ")
        ))
    })
}

/// In 2026, it warns of `seen:120513`, and not of `seen:260513` beside `seen:260514`.
fn of_a_short_year(group: &Group, sense: &Sense, clock: Option<Clock>) -> Option<Guess> {
    let date = sense.date;
    let is_untimely = clock.is_some_and(|clock| clock.speaks_against(date));
    let is_one_number = group.count == 1 && !is_named_for_everyone(&group.shape);
    let days =
        date.span().filter(|_| date.year == Year::Short && (is_untimely || is_one_number))?;
    Some(Guess::new(format!(
        "the dates are a guess: two digits are read as a year, which gives {days}"
    )))
}

fn of_the_first_day(group: &Group, sense: &Sense, clock: Option<Clock>) -> Option<Guess> {
    let first_day = sense.uid.map(|_| FirstDay::of(group, sense.date, clock))?;
    let FirstDay::Guessed(shift) = first_day else { return None };
    Some(Guess::new(match shift {
        0 => "no value has bit 0, but it is taken for the first day, since the days then end on the day that the keys were read. If bit 1 is the first day, every date here is one day late",
        _ => "no value has bit 0, so bit 1 is taken for the first day. If it is bit 0, as in a campaign that began on the second day or later, every date here is one day early",
    }.into()))
}

/// It warns of `dau:20260513:07`, unless some key has the hour 23.
fn of_hours(group: &Group, sense: &Sense, clock: Option<Clock>) -> Option<Guess> {
    let hours = sense.date;
    if hours.period != KeyPeriod::Hour || is_surely_hours(group, hours) {
        return None;
    }
    let mut days = group.sound_readings().filter(|date| date.period == KeyPeriod::Day);
    let day = days.find(|day| day.joined.is_none() && hours.fields.starts_with(&day.fields))?;
    Some(Guess {
        warning: "the last number is taken for an hour, though none is 23. If it is a segment, different users are counted as one".into(),
        offers: Offer::all_for(group, &Sense::of_everyone(group, day), clock),
    })
}

/// Ids that count up from 202601 pass for weeks. With values that could be one user's history, it
/// warns of `seen:202620`, and not of `wau:202620`.
fn of_unnamed_weeks(group: &Group, sense: &Sense) -> Option<Guess> {
    let is_one_number = sense.date.format == "yyyyww" && sense.uid.is_none();
    let may_be_one_users = group.values.longest < Inspector::HEAD;
    (is_one_number && may_be_one_users && is_unusual(group, sense.date)).then(|| {
        Guess::new(format!(
            "the number in names such as {} is taken for a week, but may be only an id",
            QuotedKey(&group.example)
        ))
    })
}

/// It warns of `sign:7:202605` alone, and of `sign:ada:202605` beside `sign:bob:202605`. It does
/// not warn of two numbers, or of eight words.
fn of_few_ids(group: &Group, sense: &Sense, clock: Option<Clock>) -> Option<Guess> {
    let ids = sense.ids(group).filter(|_| sense.date.joined.is_none())?;
    let what = match ids.words {
        _ if !ids.varies => "the one number beside the date is taken for a user",
        Some(..ENOUGH_WORDS) => "the few words beside the date are taken for users",
        _ => return None,
    };
    let everyone = Sense::of_everyone(group, sense.date);
    let is_a_layout = sense.date.period != KeyPeriod::Year;
    is_a_layout.then(|| Guess {
        warning: format!(
            "{what}, as in {}. If that names an app or a kind, a bit is a user and not a day",
            QuotedKey(&group.example)
        ),
        offers: Offer::all_for(group, &everyone, clock),
    })
}

/// With only bit 0 in it, it warns of `login:ada:20260513`, and not of `login:20260513`.
fn of_lone_bits(group: &Group, sense: &Sense, clock: Option<Clock>) -> Option<Guess> {
    let may_be_one_users = sense.uid.is_none()
        && sense.date.period.is_daily()
        && sense.date.fits_days(group.values.seen)
        && !is_named_for_everyone(&group.shape);
    let offers = may_be_one_users.then(|| Offer::with_words_as_ids(group, sense, clock))?;
    (!offers.is_empty()).then(|| Guess {
        warning: "each value has one bit, which is taken for a user. If a word of the name is the user, that bit only marks the day".into(),
        offers,
    })
}

fn of_an_id_prefix(group: &Group, sense: &Sense) -> Option<Guess> {
    let prefix = IdPrefix::of(&pattern_of(group, Some(sense)), sense.ids(group)?)?;
    Some(Guess::new(format!(
        "in names such as {}, {} is taken for part of the {}. The figures are the same either way, but the ids are not",
        QuotedKey(&group.example),
        Quoted(&prefix.text),
        if prefix.is_likely { "id" } else { "name, and not of the id" }
    )))
}
