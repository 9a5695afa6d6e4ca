//! Where each period's users came from, and who left.

use crate::activity::table::{Question, counting_table};
use crate::host::{ActivityValue, Call, ReadQuery, query};
use crate::kernel::{And, AndNot, Or};
use crate::{Activity, Date, Period, Result, Table};

counting_table! {
    kind: "lifecycle",
    title: "Lifecycle by {period}, {range}",
    saved_as: "Lifecycle by {period}, {range}",
    labels: { date: Date },
    counts: { new, returning, resurrected, dormant },
    /// Where a period's users came from, and who left.
    row: Lifecycle {
        /// The period's first day.
        date: Date,
        /// Never seen before.
        new: u64,
        /// Active now and in the last period.
        returning: u64,
        /// The other active users.
        resurrected: u64,
        /// Active in the last period, and not now.
        dormant: u64,
    }
}

pub(super) fn read<V: ActivityValue>(call: &mut Call<V>) -> ReadQuery<V> {
    let period = Period::read(call)?.unwrap_or_default();
    let known_before = call.users("known_before")?;
    Ok(query(move |activity| {
        activity.lifecycle(period, activity.known_offsets(known_before.as_ref())?.as_bytes())
    }))
}

impl Activity<'_> {
    /// New, returning, resurrected and dormant users, from the second whole period on.
    /// The offsets in `known_before` were seen before the range, and so are never new.
    ///
    /// # Errors
    /// Only as [any query](Activity#errors) can fail.
    pub fn lifecycle(&self, period: Period, known_before: &[u8]) -> Result<Table<Lifecycle>> {
        let periods = period.wholly_in(self.span);
        let history = self.days_before(&periods);
        let days_of_periods = self.days_of_each(&periods)?;

        // Three counts for each period are enough: the other two groups are what they leave.
        let counts = self.scan(3).sum(periods.len() * 3, |tile, rows, counts| {
            let [seen, before, now] = rows else { return };
            seen.copy_from_slice(&tile.read(known_before));
            tile.fold(Or, seen, history);
            for (days, counts) in days_of_periods.iter().zip(counts.as_chunks_mut().0) {
                let [active, new, returning] = counts;
                std::mem::swap(before, now);
                tile.combine(Or, now, days);
                *active += tile.kernel.count(now);
                *new += tile.kernel.count_of(AndNot, now, seen);
                *returning += tile.kernel.count_of(And, now, before);
                tile.kernel.fold(Or, seen, &[now]);
            }
        })?;

        let counts: &[[u64; 3]] = counts.as_chunks().0;
        let rows = (1..periods.len()).map(|index| {
            let [active_before, ..] = counts[index - 1];
            let [active, new, returning] = counts[index];
            Cells {
                date: periods[index].first,
                new,
                returning,
                resurrected: active - new - returning,
                dormant: active_before - returning,
            }
        });
        Table::new(Question::new(&SHAPE).with("period", period).with("range", self.span), rows)
    }
}
