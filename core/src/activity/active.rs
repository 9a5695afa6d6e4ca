//! How many users were active.

use super::scan::frozen;
use super::table::{Metric, rows};
use super::{Activity, Shared, Table, Window};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::kernel::{And, Gate, Or};
use crate::{Bitmap, Date, memory};

impl Activity<'_> {
    /// How many users were active on any day from `start` to `end`.
    pub fn count_any(&self, start: Date, end: Date) -> Result<u64> {
        Ok(self.count_each(Or, &[self.days_of(Span::new(start, end)?)?])?[0])
    }

    /// How many users were active on every day from `start` to `end`.
    pub fn count_every(&self, start: Date, end: Date) -> Result<u64> {
        Ok(self.count_each(And, &[self.days_of(Span::new(start, end)?)?])?[0])
    }

    /// The offsets that [`count_any`](Self::count_any) counts.
    pub fn users_any(&self, start: Date, end: Date) -> Result<Bitmap> {
        self.users_of(Or, self.days_of(Span::new(start, end)?)?)
    }

    /// The offsets that [`count_every`](Self::count_every) counts.
    pub fn users_every(&self, start: Date, end: Date) -> Result<Bitmap> {
        self.users_of(And, self.days_of(Span::new(start, end)?)?)
    }

    /// Distinct users in each window: DAU, WAU or MAU. A window that is not wholly in range has no row.
    pub fn active(&self, window: Window) -> Result<Table<rows::Active>> {
        let cells =
            self.windows(window)?.into_iter().map(|(days, users)| [days.first.cell(), users]);
        Table::new(Metric::Active, format!("Active users {window}, {}", self.span), cells)
    }

    /// DAU over the users of each window. For a calendar period, it is the mean DAU.
    pub fn stickiness(&self, window: Window) -> Result<Table<rows::Stickiness>> {
        let daily = self.windows(Window::Rolling(1))?;
        let cells = self.windows(window)?.into_iter().map(|(days, users)| {
            let daily = &daily[days.first.days_since(self.span.first) as usize..][..days.len()];
            [days.first.cell(), days.len() as u64, daily.iter().map(|day| day.1).sum(), users]
        });
        Table::new(Metric::Stickiness, format!("Stickiness {window}, {}", self.span), cells)
    }

    /// How many users were active on exactly 1, 2, ... of the days from `start` to `end`.
    pub fn days_active(&self, start: Date, end: Date) -> Result<Table<rows::DaysActive>> {
        let span = Span::new(start, end)?;
        let days = self.days_of(span)?;
        let counts = self.scan(days.len()).sum(days.len() + 1, |tile, rows, counts| {
            tile.gather(rows, days);
            let mut tallies = vec![0; tile.len * 8];
            tile.kernel.tally(&frozen(rows), &mut tallies);
            tallies.into_iter().for_each(|days| counts[usize::from(days)] += 1);
        })?;
        let cells = (0..).zip(counts).skip(1).map(|(days, users)| [days, users]);
        Table::new(Metric::DaysActive, format!("Days active, {span}"), cells)
    }

    pub(super) fn users_of(&self, gate: impl Gate + Sync, days: &[Shared]) -> Result<Bitmap> {
        let size = days.iter().map(Shared::strlen).max().unwrap_or(0).min(self.size);
        self.scan_of(size, 1).bitmap(|tile, rows| tile.combine(gate, rows[0], days))
    }

    fn count_each(&self, gate: impl Gate + Sync, periods: &[&[Shared]]) -> Result<Vec<u64>> {
        self.scan(1).sum(periods.len(), |tile, rows, counts| {
            for (count, days) in counts.iter_mut().zip(periods) {
                *count += match days {
                    _ if days.iter().all(|day| day.strlen() <= tile.start) => 0,
                    [day] => tile.kernel.count(&tile.read(day)),
                    _ => {
                        tile.combine(gate, rows[0], days);
                        tile.kernel.count(rows[0])
                    }
                };
            }
        })
    }

    /// Each window's users, beside its last day if it rolls, or else beside its period.
    fn windows(&self, window: Window) -> Result<Vec<(Span, u64)>> {
        let (spans, counts) = match window {
            Window::Calendar(period) => {
                let periods = period.wholly_in(self.span);
                let counts = self.count_each(Or, &self.days_of_each(&periods)?)?;
                (periods, counts)
            }
            Window::Rolling(1) => return self.windows(Window::Calendar(super::Period::Day)),
            Window::Rolling(days) => {
                ensure!(days > 0, Range, "a window has at least one day");
                let ends = self.span.days().skip(days as usize - 1).map(|end| Span::of(end, 1));
                (ends.collect(), self.count_rolling(days as usize)?)
            }
        };
        memory::collect(spans.into_iter().zip(counts))
    }

    /// Cut the days into blocks as long as the window. Each window is then the tail of one block and
    /// the head of the next, so it costs three operations however long it is.
    fn count_rolling(&self, width: usize) -> Result<Vec<u64>> {
        let Some(last_start) = self.days.len().checked_sub(width) else { return Ok(Vec::new()) };
        self.scan(width + 1).sum(last_start + 1, |tile, rows, counts| {
            let [head, tails @ ..] = rows else { return };
            for (counts, start) in counts.chunks_mut(width).zip((0..).step_by(width)) {
                let (block, later) = self.days[start..].split_at(width);
                tile.gather(tails, block);
                tile.accumulate_backwards(tails);
                head.fill(0);
                for (index, (count, tail)) in counts.iter_mut().zip(&*tails).enumerate() {
                    tile.fold(Or, head, &later[index.saturating_sub(1)..index]);
                    *count += tile.kernel.count_of(Or, tail, head);
                }
            }
        })
    }
}
