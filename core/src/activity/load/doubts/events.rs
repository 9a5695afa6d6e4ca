//! Doubts about a table of events: dates that are stray, absent or swapped, and ids that mislead.

use crate::activity::{Activity, LoadOptions, Missing};
use crate::date::Span;
use crate::error::Quoted;
use crate::ids::{Id, IdMap};
use crate::{Date, Weekday};

/// Nobody's real events leave so long a gap, and then go on for a shorter time than it lasted.
const FAR_DAYS: usize = 5 * 365;
/// A shorter gap counts too, where it is ten times as long as the rest and this many users came.
const YEAR: usize = 365;
const ENOUGH_USERS: u64 = 50;
/// So many dates do not fit a swap of day and month by chance.
const ENOUGH_SWAPPED: usize = 6;
/// What programs leave in a column of text where there was no value.
const PLACEHOLDERS: [&str; 9] =
    ["None", "null", "NULL", "nan", "NaN", "<NA>", "N/A", "undefined", "(not set)"];

/// A few days at either end that a long gap parts from the rest. They stretch the range.
pub(in crate::activity::load) fn stray_dates(
    activity: &Activity,
    options: &LoadOptions,
) -> Vec<String> {
    let mut dates = active_dates(activity);
    let own = span_of(&dates);
    let mut warnings = Vec::new();
    // One stray date at each end is two gaps, and each would hide the other.
    for _ in 0..2 {
        let Some(cut) = (1..dates.len()).max_by_key(|&at| dates[at].days_since(dates[at - 1]))
        else {
            break;
        };
        let (early, late) = dates.split_at(cut);
        let gap = late[0].days_since(early[cut - 1]) as usize;
        if gap <= YEAR {
            break;
        }
        let is_early = users_on(activity, early) < users_on(activity, late);
        let (stray, rest) = if is_early { (early, late) } else { (late, early) };
        let (given, option) =
            if is_early { (options.start, "start") } else { (options.end, "end") };

        let users = users_on(activity, rest);
        let are_few = users_on(activity, stray) <= (users / 100).max(1);
        let rest_days = span_of(rest).len();
        let is_far = gap > FAR_DAYS.max(rest_days) || gap > 10 * rest_days && users >= ENOUGH_USERS;
        // Kinds of event share one range, which a rare kind's lone date may lie well within.
        let sets_range =
            if is_early { own.first == activity.start() } else { own.last == activity.end() };
        if given.is_some() || !are_few || !is_far || !sets_range {
            break;
        }
        warnings.push(format!(
            "the events of {} are {gap} days from all others, and stretch the range to {} days: if that date is a default or a mistake, drop them or give {option}",
            span_of(stray),
            activity.span.len()
        ));
        dates = rest.to_vec();
    }
    warnings
}

/// Days with no event, between days with many. Weekdays that never have one are days off.
pub(in crate::activity::load) fn empty_days(
    activity: &Activity,
    options: &LoadOptions,
) -> Option<String> {
    let dates = active_dates(activity);
    let is_daily = 2 * dates.len() > span_of(&dates).len();
    if options.missing == Missing::Empty || dates.is_empty() || !is_daily {
        return None;
    }
    let is_day_off = |date: Date| {
        let comes_twice = activity.span.len() >= 14;
        let is_weekend = matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday);
        (comes_twice || is_weekend) && dates.iter().all(|other| other.weekday() != date.weekday())
    };
    let is_busy = |date: &Date| users_on(activity, &[*date]) >= ENOUGH_USERS;

    let mut gaps = Vec::new();
    for next in 0..=dates.len() {
        let before = next.checked_sub(1).map(|at| dates[at]);
        let after = dates.get(next).copied();
        let first = before.map_or(activity.span.first.0, |date| date.0 + 1);
        let end = after.map_or(activity.span.last.0 + 1, |date| date.0);
        if first < end
            && before.iter().chain(&after).all(is_busy)
            && !(first..end).map(Date).all(is_day_off)
        {
            gaps.push(Span::of(Date(first), end - first).to_string());
        }
    }
    let more = if gaps.len() > 5 { " and more days" } else { "" };
    gaps.truncate(5);
    (!gaps.is_empty()).then(|| {
        format!(
            "there is no event on {}{more}, though the days beside have at least {ENOUGH_USERS} users each: if events were lost, every streak ends there. If nobody came, set missing to \"empty\"",
            gaps.join(", ")
        )
    })
}

/// A spreadsheet that expects the month first swaps it with any day up to the 12th, and leaves the
/// later days alone. So the 13th to the 31st show the true months, and the swapped dates lie outside.
pub(in crate::activity::load) fn swapped_dates(activity: &Activity) -> Option<String> {
    let (sure, swappable): (Vec<Date>, Vec<Date>) =
        active_dates(activity).into_iter().partition(|date| date.parts().2 > 12);
    let (first, last) = (*sure.first()?, *sure.last()?);
    let is_near = |date: Date| first.days_since(date) <= 12 && date.days_since(last) <= 12;
    let with_swap = |&date: &Date| {
        let (year, month, day) = date.parts();
        Some((date, Date::new(year, day, month).ok().filter(|&swapped| is_near(swapped))?))
    };
    let outside = swappable.iter().filter(|&&date| !is_near(date));
    let swaps: Vec<(Date, Date)> = outside.map(with_swap).collect::<Option<_>>()?;
    let &(date, swapped) = swaps.first()?;
    (sure.len().min(swaps.len()) >= ENOUGH_SWAPPED).then(|| {
        format!(
            "the day and the month seem to be swapped in some dates, as a spreadsheet may do: {} dates lie apart from the others, and would join them if {date} were {swapped}, and so on. If so, export the events again",
            swaps.len()
        )
    })
}

/// A word for no value, which would make one very active user of all who had no id.
pub(in crate::activity::load) fn placeholder_id(
    activity: &Activity,
    options: &LoadOptions,
) -> Option<String> {
    let ids = activity.ids()?;
    let is_in_own_map =
        |word: &str| options.ids.as_ref().is_some_and(|own| own.offset(word).is_some());
    let word = PLACEHOLDERS
        .into_iter()
        .find(|&word| ids.offset(word).is_some() && !is_in_own_map(word))?;
    Some(format!(
        "the id {} counts as one user: if it stands for an absent id, drop its events",
        Quoted(word)
    ))
}

/// An id with spaces around it, which is also there without them.
pub(in crate::activity::load) fn padded_ids(
    activity: &Activity,
    options: &LoadOptions,
) -> Option<String> {
    let ids = activity.ids()?;
    let new = options.ids.as_ref().map_or(0, IdMap::places) as u32..ids.places() as u32;
    let padded = new.filter_map(|offset| ids.uid(offset)).find_map(|id| match id {
        Id::Text(text) if text.trim_ascii() != text => ids.offset(text.trim_ascii()).map(|_| text),
        _ => None,
    })?;
    Some(format!(
        "the ids {} and {} count as two users: if they are one, strip the spaces from the ids",
        Quoted(padded),
        Quoted(padded.trim_ascii())
    ))
}

/// A day of events has bytes only if it has a user.
fn active_dates(activity: &Activity) -> Vec<Date> {
    let days = activity.span.days().zip(activity.days.iter());
    days.filter(|(_, day)| day.strlen() > 0).map(|(date, _)| date).collect()
}

fn span_of(dates: &[Date]) -> Span {
    let day = |date: Option<&Date>| date.copied().unwrap_or(Date::MIN);
    Span { first: day(dates.first()), last: day(dates.last()) }
}

/// The sum of each day's users.
fn users_on(activity: &Activity, dates: &[Date]) -> u64 {
    let day = |date: &Date| &activity.days[date.days_since(activity.span.first) as usize];
    dates.iter().map(|date| day(date).bitcount()).sum()
}
