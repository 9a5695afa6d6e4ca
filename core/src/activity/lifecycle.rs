use super::table::{Metric, rows};
use super::{Activity, Period, Table};
use crate::error::Result;
use crate::kernel::{And, AndNot, Or};

impl Activity<'_> {
    /// New, returning, resurrected and dormant users, from the second whole period on.
    /// The offsets in `known_before` were seen before the range, and so are never new.
    pub fn lifecycle(&self, period: Period, known_before: &[u8]) -> Result<Table<rows::Lifecycle>> {
        let periods = period.wholly_in(self.span);
        let (history, days) = (self.days_before(&periods), self.days_of_each(&periods)?);
        let counts = self.scan(3).sum(periods.len() * 3, |tile, rows, counts| {
            let [seen, before, now] = rows else { return };
            seen.copy_from_slice(&tile.read(known_before));
            tile.fold(Or, seen, history);
            for (days, [active, new, returning]) in days.iter().zip(counts.as_chunks_mut().0) {
                std::mem::swap(before, now);
                tile.combine(Or, now, days);
                *active += tile.kernel.count(now);
                *new += tile.kernel.count_of(AndNot, now, seen);
                *returning += tile.kernel.count_of(And, now, before);
                tile.kernel.fold(Or, seen, &[now]);
            }
        })?;
        let counts: &[[u64; 3]] = counts.as_chunks().0;
        let cells = (1..periods.len()).map(|index| {
            let ([active_before, ..], [active, new, returning]) =
                (counts[index - 1], counts[index]);
            let (resurrected, dormant) = (active - new - returning, active_before - returning);
            [periods[index].first.cell(), new, returning, resurrected, dormant]
        });
        Table::new(Metric::Lifecycle, format!("Lifecycle by {period}, {}", self.span), cells)
    }
}
