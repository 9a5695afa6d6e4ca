//! Each user's days within a window that opens with their own sign-up.

use std::ops::RangeInclusive;

use crate::activity::{Activity, Day, TiledBuilder};
use crate::bitmap::{BitOp, Bitmap, bitop_count};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::kernel::{And, NotAnd, Or};
use crate::query::Query;
use crate::query::cost::Cost;
use crate::query::tile::Tile;

const COST: Cost = Cost::new(0.15, 2.5);

impl<'a> Query<'_, 'a> {
    /// An activity with only these days of each user, where day 0 is their first in `signups`.
    /// That may have another range and other offsets. A user whom it lacks has no days.
    ///
    /// A user whose window is not wholly in range keeps the days that are, and so may seem less
    /// active than they were. The result's [`warnings`](Activity::warnings) count such users.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let signups = Activity::from_events([7, 8], [1, 2].map(may), &Default::default())?;
    /// let visits = Activity::from_events([7, 7, 8], [1, 3, 3].map(may), &Default::default())?;
    /// let early = Query::new(&visits).after(&signups, 0..=1)?;
    /// assert!(Query::new(&early).users_any(may(3), may(3))?.uids()?.iter().eq([8.into()]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if the days end before they start.
    pub fn after(&self, signups: &Activity<'a>, days: RangeInclusive<u32>) -> Result<Activity<'a>> {
        let (first, last) = (*days.start(), *days.end());
        ensure!(first <= last, Range, "days must not end at {last}, before they start at {first}");
        self.activity.check_has_days()?;
        signups.check_has_days()?;

        let aligned = signups.aligned_with(self.activity)?;
        let lead = self.activity.start().days_since(signups.start());
        let windows = Windows {
            days: &self.activity.days,
            signups: &aligned.days,
            opening: lead - i64::from(first),
            closing: lead - i64::from(last),
        };
        let scan = self.scan(3).or_listed(&[windows.days, windows.signups], COST);
        let kept = self.with_new_days(scan, &|tile, rows, kept| match tile.is_listed {
            true => windows.keep_listed(tile, kept),
            false => windows.keep_bits(tile, rows, kept),
        })?;

        let mut doubts = signups.warnings().to_vec();
        if kept.days.iter().all(|day| day.first_set_from(0).is_none()) {
            let everyone = Query::new(signups).users_any(signups.start(), signups.end())?;
            doubts.extend(self.activity.warning_about(&everyone)?);
        }
        doubts.extend(self.warning_about_cut_windows(signups, first, last)?);
        Ok(kept.with_more_warnings(doubts))
    }

    fn warning_about_cut_windows(
        &self,
        signups: &Activity<'a>,
        first: u32,
        last: u32,
    ) -> Result<Option<String>> {
        let range = self.activity.span;
        // The places in `signups` of the days whose windows are wholly in range.
        let place_of = |day: i64| day.clamp(0, signups.days.len() as i64) as usize;
        let lead = range.first.days_since(signups.start());
        let start = place_of(lead - i64::from(first));
        let end = place_of(lead + range.len() as i64 - i64::from(last)).max(start);
        if end - start == signups.days.len() {
            return Ok(None);
        }

        let asked = self.put_to(signups)?;
        let users_of = |days: &[Day]| -> Result<Bitmap> {
            asked.scan(1).bitmap(&|tile, rows| tile.combine(Or, rows[0], days))
        };
        let too_early = users_of(&signups.days[..start])?;
        let in_time = users_of(&signups.days[start..end])?;
        let late = users_of(&signups.days[end..])?;
        let cut = too_early.bitcount() + bitop_count(BitOp::Diff, &[&late, &in_time, &too_early])?;
        if cut == 0 {
            return Ok(None);
        }

        let mut whole = signups.span.days().take(end).skip(start);
        let advice = match whole.next() {
            Some(first) => {
                let whole = Span { first, last: whole.last().unwrap_or(first) };
                format!(", or narrow it with `where` to the users whose first day is in {whole}")
            }
            None => ", or ask for fewer".into(),
        };
        Ok(Some(format!(
            "days {first} to {last} are not all within {range} for {cut} of the users who signed up, and so they may seem less active than they were. Load more days{advice}"
        )))
    }
}

struct Windows<'w> {
    days: &'w [Day<'w>],
    signups: &'w [Day<'w>],
    /// Add these to a day's place for the places in `signups` of the users whose windows have
    /// their first day then, and their last.
    opening: i64,
    closing: i64,
}

impl Windows<'_> {
    /// How many of the first days of `signups` have windows that opened by this day, and how many
    /// have windows that closed before it.
    fn opened_and_closed(&self, day: usize) -> (usize, usize) {
        let count = |lead: i64| (day as i64 + lead).clamp(0, self.signups.len() as i64) as usize;
        (count(self.opening + 1), count(self.closing))
    }

    /// Both sets of users only grow, so each day of sign-ups is read twice whatever the width.
    fn keep_bits(
        &self,
        tile: Tile,
        rows: &mut [&mut [u8]],
        kept: &mut [TiledBuilder],
    ) -> Result<()> {
        let [opened, closed, row] = rows else { return Ok(()) };
        opened.fill(0);
        closed.fill(0);
        let mut before = (0, 0);
        for (place, (day, kept)) in self.days.iter().zip(kept).enumerate() {
            let now = self.opened_and_closed(place);
            tile.among(None).fold(Or, opened, &self.signups[before.0..now.0]);
            tile.among(None).fold(Or, closed, &self.signups[before.1..now.1]);
            before = now;

            row.copy_from_slice(closed);
            tile.kernel.fold(NotAnd, row, &[opened]);
            tile.kernel.fold(And, row, &[&tile.read(day)]);
            kept.add_bytes(tile.start, row)?;
        }
        Ok(())
    }

    fn keep_listed(&self, tile: Tile, kept: &mut [TiledBuilder]) -> Result<()> {
        // Each user's first day, counting from 1. Going backwards leaves the earliest.
        let mut firsts = tile.for_each_user(0_u16);
        for (place, day) in self.signups.iter().enumerate().rev() {
            tile.among(None).visit(day, |user| firsts[user] = place as u16 + 1);
        }
        let mut offsets = Vec::new();
        for (place, (day, kept)) in self.days.iter().zip(kept).enumerate() {
            let (opened, closed) = self.opened_and_closed(place);
            offsets.clear();
            tile.visit(day, |user| {
                if (closed + 1..=opened).contains(&usize::from(firsts[user])) {
                    offsets.push((tile.start * 8 + user) as u32);
                }
            });
            kept.add_offsets(&offsets)?;
        }
        Ok(())
    }
}
