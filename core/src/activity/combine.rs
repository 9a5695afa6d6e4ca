//! One activity from two. Users are matched by their own ids.

use super::{Activity, Day};
use crate::activity::LoadOptions;
use crate::bitmap::{BitOp, MAX_BYTES};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::{IdSpace, Users};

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
    ///
    /// # Errors
    /// `Missing` for a gap between the ranges, and `Limit` past 65,535 days.
    pub fn extend(&self, later: &Self) -> Result<Self> {
        let ends = [self.start(), self.end(), later.start(), later.end()];
        let span = LoadOptions::default().range(ends)?;
        ensure!(
            span.len() <= self.span.len() + later.span.len(),
            Missing,
            "there are days between {} and {}: load them too, even if nobody was active",
            self.span,
            later.span
        );
        let space = self.space_with(BitOp::Or, later)?;
        let mut days = vec![Day::Empty; span.len()];
        for part in [self, later] {
            let first = part.start().days_since(span.first) as usize;
            days[first..][..part.days.len()].clone_from_slice(&part.days_in(&space, MAX_BYTES)?);
        }
        Ok(self.joined_with(later, span, days, space))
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
