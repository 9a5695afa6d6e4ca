//! One activity from two. Users are matched by their own ids.

use super::{Activity, Day};
use crate::Date;
use crate::activity::LoadOptions;
use crate::bitmap::{BitOp, MAX_BYTES};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::{IdSpace, Users};
use crate::words::word_enum;

word_enum! {
    /// What [`Activity::extend_with`] makes of a day that both activities have.
    ///
    /// ```
    /// use daybits::activity::Overlap;
    ///
    /// assert_eq!("merge".parse::<Overlap>()?, Overlap::Merge);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    #[non_exhaustive]
    pub enum Overlap("overlap") {
        /// It has the users of either, as when some events come late.
        Merge = "merge",
        /// It has only the later activity's users, as when that is a correction.
        Replace = "replace",
    }
}

impl<'a> Activity<'a> {
    /// Day by day: the users of both for `And`, of either for `Or`, and of only this one for `Diff`.
    ///
    /// # Errors
    /// `Mismatch` unless both have one range, and `Invalid` for `Not`.
    pub fn combine(&self, op: BitOp, other: &Self) -> Result<Self> {
        ensure!(
            self.span == other.span,
            Mismatch,
            "one activity is of {} and the other of {}: load both with the same start and end",
            self.span,
            other.span
        );
        let space = self.space_with(op, other)?;
        // The other's users who are past all of ours could cost each day hundreds of megabytes.
        let size = if matches!(op, BitOp::And | BitOp::Diff) { self.size } else { MAX_BYTES };
        let pairs = self.days_in(&space, size)?.into_iter().zip(other.days_in(&space, size)?);
        let days = pairs.map(|(ours, theirs)| ours.combine(op, &theirs));
        Ok(self.joined_with(other, self.span, days.collect::<Result<_>>()?, space))
    }

    /// Both ranges, which must touch or overlap. Where they overlap, the days of `later` win.
    /// If that drops users, the result has a [warning](Self::warnings).
    ///
    /// # Errors
    /// `Missing` for a gap between the ranges, and `Limit` past 65,535 days.
    pub fn extend(&self, later: &Self) -> Result<Self> {
        self.extend_with(later, None)
    }

    /// As [`extend`](Self::extend), which is what `None` gives. With an [`Overlap`], it does as
    /// that says, and has no cause to warn.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::{Activity, Overlap};
    /// use daybits::query::Query;
    ///
    /// let day = Date::new(2026, 5, 1)?;
    /// let saved = Activity::from_events([7, 8], [day; 2], &Default::default())?;
    /// let late = Activity::from_events([9], [day], &Default::default())?;
    /// assert_eq!(Query::new(&saved.extend_with(&late, Overlap::Merge)?).count_any(day, day)?, 3);
    /// assert_eq!(saved.extend(&late)?.warnings().len(), 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As that.
    pub fn extend_with(&self, later: &Self, overlap: impl Into<Option<Overlap>>) -> Result<Self> {
        let overlap = overlap.into();
        let ends = [self.start(), self.end(), later.start(), later.end()];
        let span = LoadOptions::default().range(ends)?;
        ensure!(
            span.len() <= self.span.len() + later.span.len(),
            Missing,
            "there are days between {} and {}: load them too, even if nobody was active, by giving the later load an earlier start",
            self.span,
            later.span
        );
        let space = self.space_with(BitOp::Or, later)?;
        let mut days = vec![Day::Empty; span.len()];
        let place_of = |part: &Self| part.start().days_since(span.first) as usize;
        days[place_of(self)..][..self.days.len()]
            .clone_from_slice(&self.days_in(&space, MAX_BYTES)?);

        let mut losses = Vec::new();
        let later_days = later.span.days().zip(later.days_in(&space, MAX_BYTES)?);
        for (day, (date, later_day)) in days[place_of(later)..].iter_mut().zip(later_days) {
            let is_shared = !matches!(day, Day::Empty);
            if is_shared && overlap.is_none() {
                let dropped = day.combine(BitOp::Diff, &later_day)?.bitcount();
                losses.extend((dropped > 0).then_some((date, dropped)));
            }
            let is_merged = is_shared && overlap == Some(Overlap::Merge);
            *day = if is_merged { day.combine(BitOp::Or, &later_day)? } else { later_day };
        }
        Ok(self.joined_with(later, span, days, space).with_more_warnings(warning_about(&losses)))
    }

    fn joined_with(&self, other: &Self, span: Span, days: Vec<Day<'a>>, space: IdSpace) -> Self {
        let mut warnings = self.warnings.clone();
        warnings.extend(
            other.warnings.iter().filter(|warning| !self.warnings.contains(warning)).cloned(),
        );
        Self { warnings, grain: self.grain, ..Self::new(span, days, space) }
    }

    /// Offsets that have a place for everyone who can be in the result.
    fn space_with(&self, op: BitOp, other: &Self) -> Result<IdSpace> {
        ensure!(
            self.grain == other.grain,
            Mismatch,
            "one activity is by {} and the other by {}",
            self.grain,
            other.grain
        );
        match [self, other]
            .into_iter()
            .find(|one| one.space.includes(&self.space) && one.space.includes(&other.space))
        {
            Some(wider) => Ok(wider.space.clone()),
            None => Ok(Users::align(op, &[self.everyone()?, other.everyone()?])?.1),
        }
    }
}

/// `losses` are the dates on which extending dropped users, and how many.
fn warning_about(losses: &[(Date, u64)]) -> Option<String> {
    let ((date, dropped), others) = losses.split_first()?;
    let more = match others.len() {
        0 => String::new(),
        days => format!(", and some on {days} more of the days that both have"),
    };
    Some(format!(
        "the later activity's days replaced the earlier one's, which dropped {dropped} of the users of {date}{more}. To keep them, give \"merge\" as overlap; if the later days are a correction, give \"replace\""
    ))
}
