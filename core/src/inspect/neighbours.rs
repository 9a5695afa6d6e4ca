//! What one family shows about another.

use std::collections::BTreeSet;

use super::Family;
use super::clock::Clock;
use super::values::Holds;
use super::vocabulary::is_a_sum_or_platform;
use crate::error::{Quoted, QuotedKey};
use crate::ids::Id;
use crate::keys::{KeyPattern, KeyPeriod};
use crate::{Date, Weekday};

/// More kinds of key than this under one pattern are not listed.
const MOST_STRANGERS: usize = 16;

pub(super) fn compare(families: &mut [Family], clock: Option<Clock>) {
    for at in 0..families.len() {
        let (before, rest) = families.split_at_mut(at);
        let Some((family, after)) = rest.split_first_mut() else { continue };
        let others = before.iter().chain(after.iter());
        if family.holds == Holds::Bitmap {
            share_days(family, others.clone());
            note_strangers(family, others.clone());
            check_weeks(family, others, clock);
        }
    }
}

/// If `sign:ada:202604` and `sign:b-b:202605` are two families, `sign:{uid}:{yyyyMM}` has the days
/// of both.
fn share_days<'f>(family: &mut Family, others: impl Iterator<Item = &'f Family>) {
    for theirs in others.flat_map(|other| &other.offers) {
        for ours in family.offers.iter_mut().filter(|ours| ours.pattern == theirs.pattern) {
            if ours.options.serializer == theirs.options.serializer {
                ours.plan.widen(theirs.plan);
            }
        }
    }
}

/// A pattern may fit another family's names too, as `sign:{uid}:{yyyyMM}` fits
/// `sign:total:202605`. A loader leaves text out from among numbers, but cannot tell two kinds of
/// text apart.
fn note_strangers<'f>(family: &mut Family, others: impl Iterator<Item = &'f Family> + Clone) {
    for at in 0..family.offers.len() {
        let Ok(keys) = family.offers[at].name_reader() else { continue };
        // If `sign:ada` and `sign:bob` are both offered as `sign:{uid}`, each is a user there.
        let is_kin = |other: &Family| {
            family.keys.is_none() && other.offers.iter().any(|offer| offer.pattern == keys.as_str())
        };
        let fitting =
            others.clone().filter(|other| keys.parse(&other.example).is_some() && !is_kin(other));
        let strangers = Vec::from_iter(fitting.take(MOST_STRANGERS));
        let ids = Vec::from_iter(strangers.iter().filter_map(|other| ids_of(other, &keys)));
        // A number is only an example of its family's, and may well be a user.
        let words = BTreeSet::from_iter(ids.iter().filter(|id| !is_a_number(id)).cloned());
        let words = Vec::from_iter(words);
        if let Some(first) = strangers.first().filter(|_| at == 0) {
            describe_strangers(family, first, &ids);
            family.not_users.clone_from(&words);
        }
        family.offers[at].plan.ignore_strays |= !ids.is_empty();
        family.offers[at].not_users = words;
    }
}

fn is_a_number(id: &str) -> bool {
    Id::Text(id).as_int().is_some()
}

fn describe_strangers(family: &mut Family, first: &Family, ids: &[String]) {
    let note = format!("the pattern also fits keys such as {}", QuotedKey(&first.example));
    if ids.is_empty() {
        family.notes.push(note);
    } else if ids.iter().all(|id| is_a_sum_or_platform(id.as_bytes())) {
        family.warnings.push(format!("{note}, which seem to be no user's. The command leaves them out, but a loader counts them"));
    } else {
        family.keys = None;
        family.notes.push(format!("unsettled: {note}, which would count as users"));
    }
}

/// The ids that a load would find in another family's keys, with `*` for whatever varies. That is
/// `makeup_*` for `sign_makeup_{uid}_{yyyyMM}` under `sign_{uid}_{yyyyMM}`.
fn ids_of(other: &Family, keys: &KeyPattern) -> Option<String> {
    let is_loaded = |uid: &&str| keys.as_options().map_ids || is_a_number(uid);
    let example = keys.parse(&other.example)?.uid.filter(is_loaded)?;
    let (before, after) = keys.as_str().split_once("{uid}")?;
    let between = other.pattern.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    let has_fixed_text = |between: &&str| !between.starts_with('{') || !between.ends_with('}');
    let Some(between) = between.filter(has_fixed_text) else { return Some(example.into()) };
    let parts = between.split(['{', '}']).enumerate();
    Some(parts.map(|(at, part)| if at % 2 == 0 { part } else { "*" }).collect())
}

/// Ruby's and C's `%W` start week 1 on the first Monday, which in some years is ISO's week 2.
/// It doubts weeks that end with `wau:2026-19` beside `dau:2026-05-13`, which is in week 20.
fn check_weeks<'f>(
    family: &mut Family,
    others: impl Iterator<Item = &'f Family>,
    clock: Option<Clock>,
) {
    let is_weekly = family.keys.as_ref().is_some_and(|keys| keys.period() == KeyPeriod::Week);
    let Some((start, end)) = family.start.zip(family.end).filter(|_| is_weekly) else { return };
    let monday = |date: Date| date.week_span(Weekday::Monday).first;
    let is_a_week_on = |date: Date| monday(date).days_since(monday(end)) == 7;
    // The two numberings differ in years that begin on a Tuesday, a Wednesday or a Thursday.
    let new_year = end.year_span().first;
    if !(1..=3).contains(&new_year.day_of_week(Weekday::Monday)) {
        return;
    }
    let has_days = |other: &&Family| {
        let keys = other.keys.as_ref();
        keys.is_some_and(|keys| keys.period() != KeyPeriod::Week && keys.check_has_days().is_ok())
    };
    let ends_later = |other: &&Family| {
        other.end.is_some_and(is_a_week_on) && other.start.is_some_and(|day| monday(day) > start)
    };
    let witness = match others.filter(has_days).find(ends_later) {
        Some(days) => format!("the days of {}", Quoted(&days.pattern)),
        None if clock.is_some_and(|clock| is_a_week_on(clock.earliest)) => "the backup".into(),
        None => return,
    };
    family.warnings.push(format!(
        "read as ISO weeks, these keys end a week before {witness}. If strftime's %W or %U numbered them, every date here is a week early, and no pattern reads them rightly"
    ));
}
