//! Days that are sets of users from other activities. They are matched by their own ids.

use super::assigner::Assigner;
use super::{LoadOptions, check_density};
use crate::Date;
use crate::activity::{Activity, Day, SharedBitmap, share};
use crate::bitmap::{BitOp, MAX_BYTES, bitop};
use crate::error::Result;
use crate::ids::{IdSpace, Translation, Users};

impl<'a> Activity<'a> {
    /// From each day's set of users, who keep their own ids whichever activities they come from.
    /// Unless the options have a map or a shift, it takes offsets that suit the sets.
    ///
    /// ```
    /// use daybits::activity::{Activity, LoadOptions};
    /// use daybits::ids::IdMap;
    ///
    /// let day = "2026-05-01".parse()?;
    /// let own_map = LoadOptions { ids: Some(IdMap::new()), ..LoadOptions::default() };
    /// let visits = Activity::from_events(["ada", "bob"], [day; 2], &own_map)?;
    /// let sign_ups = [(day, visits.select(["bob"])?)];
    /// let sign_ups = Activity::from_users(sign_ups, &LoadOptions::default())?;
    /// let (_, uids) = sign_ups.event_batches().next().unwrap()?;
    /// assert!(uids.iter().eq(["bob".into()]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`from_days`](Self::from_days).
    pub fn from_users(
        days: impl IntoIterator<Item = (Date, Users<'a>)>,
        options: &LoadOptions,
    ) -> Result<Self> {
        Self::from_days_and_users(Vec::new(), days.into_iter().collect(), options)
    }

    /// [`from_days`](Self::from_days) and [`from_users`](Self::from_users) in one: some days are
    /// plain values, which are offsets as the options say, and the others are sets of users.
    ///
    /// # Errors
    /// As [`from_days`](Self::from_days).
    pub fn from_days_and_users(
        mut values: Vec<(Date, Option<SharedBitmap<'a>>)>,
        sets: Vec<(Date, Users<'a>)>,
        options: &LoadOptions,
    ) -> Result<Self> {
        values.extend(sets.iter().map(|&(date, _)| (date, Some(share([])))));
        let mut assigner = Assigner::new(options.shift, options)?;
        Self::from_days(values, options)?.with_sets(sets, &mut assigner)
    }

    /// Adds each set to its day. The assigner is left with the offsets that the result has.
    pub(super) fn with_sets(
        mut self,
        mut sets: Vec<(Date, Users<'a>)>,
        assigner: &mut Assigner,
    ) -> Result<Self> {
        sets.retain(|&(date, _)| self.span.contains(date));
        if sets.is_empty() {
            return Ok(self);
        }
        // Sets in a row usually come from one activity, and then each id is looked up only once.
        let runs = Vec::from_iter(sets.chunk_by(|(_, a), (_, b)| a.space.is_same(&b.space)));
        let users_of_runs = runs.iter().map(|run| everyone_in(run)).collect::<Result<Vec<_>>>()?;
        let plain = self.everyone()?;
        if assigner.may_choose_offsets {
            let with_plain = Some(&plain).filter(|plain| !plain.is_empty());
            let everyone = Vec::from_iter(with_plain.into_iter().chain(&users_of_runs).cloned());
            assigner.space = Users::align(BitOp::Or, &everyone)?.1;
        } else {
            if users_of_runs.iter().any(|users| may_be_offsets_of(users, &assigner.space)) {
                self.warnings.push(UNMAPPED_UNDER_MAP.into());
            }
            let mut runs = runs.iter().zip(&users_of_runs);
            runs.try_for_each(|(run, users)| assign(users, run.len(), assigner))?;
        }
        let space = &assigner.space;
        if !plain.is_empty() && space.map().is_some() && self.ids().is_none() {
            self.warnings.push(PLAIN_BESIDE_MAPPED.into());
        }

        let mut days = self.days_in(space, MAX_BYTES)?;
        for (run, users) in runs.iter().zip(&users_of_runs) {
            for ((date, _), bits) in run.iter().zip(offsets_of_each(run, users, space)?) {
                let day = &mut days[date.days_since(self.span.first) as usize];
                *day = match day.strlen() {
                    0 => bits,
                    _ => day.combine(BitOp::Or, &bits)?,
                };
            }
        }
        let Self { span, grain, warnings, .. } = self;
        let activity = Self { grain, warnings, ..Self::new(span, days, space.clone()) };
        activity.check_offsets(assigner.max_offset).map(|()| activity)
    }
}

const PLAIN_BESIDE_MAPPED: &str = "some days are users from an IdMap, and others are plain bytes, whose offsets were taken for ids: if those were written with the map, give it as ids";
const UNMAPPED_UNDER_MAP: &str = "some days are users of an activity that has no IdMap, and this map had none of their ids: if they are the map's offsets, give each Bitmap's bytes";

/// Keys that were written with a map, and loaded without it, give ids that the map does not have.
fn may_be_offsets_of(users: &Users, space: &IdSpace) -> bool {
    let (IdSpace::Shift(0), IdSpace::Map(ids)) = (&users.space, space) else { return false };
    let is_only_an_offset = |number| ids.uid(number).is_some() && ids.offset(number).is_none();
    !users.is_empty() && users.bits.iter().all(is_only_an_offset)
}

/// The union of sets that have the same offsets.
fn everyone_in(run: &[(Date, Users)]) -> Result<Users<'static>> {
    let bitmaps = Vec::from_iter(run.iter().map(|(_, users)| users.bits.clone()));
    Ok(Users { bits: share(bitop(BitOp::Or, &bitmaps)?), space: run[0].1.space.clone() })
}

/// Gives each of these users, who are those of so many days, an offset under the caller's map or shift.
fn assign(users: &Users, days: usize, assigner: &mut Assigner) -> Result<()> {
    if assigner.space.includes(&users.space) {
        return Ok(());
    }
    let mut highest = 0;
    for uid in users.uids()?.iter() {
        highest = highest.max(assigner.offset(uid)?);
    }
    match assigner.space {
        IdSpace::Shift(_) => {
            let sizes = std::iter::repeat_n(highest as usize / 8 + 1, days);
            check_density(sizes, days as u64 * users.len())
        }
        IdSpace::Map(_) => Ok(()),
    }
}

/// Each set of a run at the offsets of `space`, which has a place for `everyone` in it.
fn offsets_of_each<'a>(
    run: &[(Date, Users<'a>)],
    everyone: &Users,
    space: &IdSpace,
) -> Result<Vec<Day<'a>>> {
    let sets = run.iter().map(|(_, users)| Day::from(users.bits.clone()));
    if space.includes(&everyone.space) {
        return Ok(sets.collect());
    }
    let translation = Translation::new(&everyone.bits, &everyone.space, space, MAX_BYTES)?;
    sets.map(|day| day.moved(|old| translation.of(old))).collect()
}
