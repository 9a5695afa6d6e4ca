//! Who was active on any, or on every, day of a range.

use crate::Date;
use crate::activity::Day;
use crate::bitmap::{Bitmap, mask};
use crate::date::Span;
use crate::error::Result;
use crate::ids::Users;
use crate::kernel::{And, Gate, Or, WIDEST};
use crate::query::Query;
use crate::query::cost::Cost;
use crate::query::groups::{PerGroup, only};
use crate::query::tile::Tile;

const UNION: Cost = Cost::new(0.03, 1.5);

impl Query<'_, '_> {
    /// How many users were active on any day from `start` to `end`.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let query = Query::new(&visits);
    /// assert_eq!((query.count_any(may(1), may(2))?, query.count_every(may(1), may(2))?), (2, 1));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn count_any(&self, start: Date, end: Date) -> Result<u64> {
        let days = self.activity.parts_of(Span::new(start, end)?)?;
        Ok(only(self.count_each(Or, &[days])?)[0])
    }

    /// How many users were active on every day from `start` to `end`.
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn count_every(&self, start: Date, end: Date) -> Result<u64> {
        let days = self.activity.days_of(Span::new(start, end)?)?;
        Ok(only(self.count_each(And, &[days])?)[0])
    }

    /// The users that [`count_any`](Self::count_any) counts.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let query = Query::new(&visits);
    /// assert!(query.users_any(may(1), may(2))?.contains(8));
    /// assert!(!query.users_every(may(1), may(2))?.contains(8));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn users_any(&self, start: Date, end: Date) -> Result<Users<'static>> {
        Ok(self.activity.identify(self.offsets_any(start, end)?))
    }

    /// The users that [`count_every`](Self::count_every) counts.
    ///
    /// # Errors
    /// `Range` unless all of those days were loaded.
    pub fn users_every(&self, start: Date, end: Date) -> Result<Users<'static>> {
        let days = self.activity.days_of(Span::new(start, end)?)?;
        Ok(self.activity.identify(self.offsets_of(And, days)?))
    }

    /// The offsets of [`users_any`](Self::users_any).
    pub(crate) fn offsets_any(&self, start: Date, end: Date) -> Result<Bitmap> {
        self.offsets_of(Or, self.activity.parts_of(Span::new(start, end)?)?)
    }

    /// The offsets in the fold of these days.
    pub(crate) fn offsets_of(&self, gate: impl Gate + Sync, days: &[Day]) -> Result<Bitmap> {
        let size = days.iter().map(Day::strlen).max().unwrap_or(0).min(self.activity.size);
        self.scan_of(size, 1).within(days).bitmap(&|tile, rows| tile.combine(gate, rows[0], days))
    }

    /// For each period, how many users the fold of its days has.
    pub(super) fn count_each<G: Gate + Sync>(
        &self,
        gate: G,
        periods: &[&[Day]],
    ) -> Result<PerGroup<Vec<u64>>> {
        if let Some(counts) = self.known_counts(periods) {
            return Ok(vec![counts]);
        }
        let scan =
            if G::IGNORES_ZEROS { self.scan(1).or_listed(periods, UNION) } else { self.scan(1) };
        scan.sum(periods.len(), &|tile, rows, counts| {
            if tile.is_listed {
                return count_listed_unions(tile, rows[0], periods, counts);
            }
            for (count, days) in counts.iter_mut().zip(periods) {
                *count += match days {
                    _ if days.iter().all(|day| day.strlen() <= tile.start) => 0,
                    [day] => tile.count(day),
                    _ => {
                        tile.combine(gate, rows[0], days);
                        tile.kernel.count(rows[0])
                    }
                };
            }
        })
    }

    /// Sparse days know how many users they have. Where most are sparse, no scan is worth its while.
    fn known_counts(&self, periods: &[&[Day]]) -> Option<Vec<u64>> {
        let of_everyone = self.terms.among.is_none() && self.terms.groups.is_empty();
        let are_days = periods.iter().all(|days| days.len() == 1);
        let days = || periods.iter().copied().flatten();
        let are_most_known = || 2 * days().filter_map(Day::known_count).count() >= periods.len();
        (of_everyone && are_days && are_most_known()).then(|| days().map(Day::bitcount).collect())
    }
}

/// A bit for each user stays in the cache, however long the tile.
fn count_listed_unions(tile: Tile, seen: &mut [u8], periods: &[&[Day]], counts: &mut [u64]) {
    seen.fill(0);
    for (count, days) in counts.iter_mut().zip(periods) {
        let mut users = 0;
        tile.visit_all(days, |user| {
            let (byte, bit) = (&mut seen[user / 8], mask(user as u32));
            users += u64::from(*byte & bit == 0);
            *byte |= bit;
        });
        *count += users;
        // Clearing a line of the cache takes as long as visiting a user again.
        match users as usize * WIDEST < seen.len() {
            true => tile.visit_all(days, |user| seen[user / 8] = 0),
            false => seen.fill(0),
        }
    }
}
