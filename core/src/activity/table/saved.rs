//! Tables as bytes, for sending a shard's result to be merged.

use super::{Field, Metric, Table};
use crate::error::Result;
use crate::saved::Format;
use crate::{Date, RankBy, Uids, memory};

const FORMAT: Format = Format { name: "Table", kind: b'T', version: 1 };

impl<R> Table<R> {
    /// The versioned, checksummed form that [`load`](Table::load) reads.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.writer();
        out.sized(self.kind().as_bytes())?;
        if let Metric::Leaders { by, top } = self.metric {
            out.sized(by.name().as_bytes())?;
            out.number(top as u64)?;
        }
        out.sized(self.title.as_bytes())?;
        out.numbers(self.cells.iter().copied())?;
        self.uids.write(&mut out)?;
        Ok(out.finish())
    }
}

impl Table {
    /// Reads a saved table, and refuses one that was cut short or altered.
    pub fn load(saved: &[u8]) -> Result<Self> {
        use Metric::*;
        let mut input = FORMAT.reader(saved)?;
        let name = input.text()?;
        let plain =
            [Active, Stickiness, Retention, Average, Lifecycle, DaysActive, StreakLength, Streaks];
        let metric = match plain.into_iter().find(|metric| metric.name() == name) {
            Some(metric) => metric,
            None => {
                let by: RankBy = input.text()?.parse().map_err(|_| input.damaged())?;
                Leaders { by, top: usize::try_from(input.number::<u64>()?).unwrap_or(usize::MAX) }
            }
        };
        let (title, cells) = (input.text()?.into(), memory::collect(input.numbers()?)?);
        let table =
            Self { metric, title, cells, uids: Uids::read(&mut input)?, row: Default::default() };
        let has_real_dates = metric.fields().iter().all(|field| match field.1 {
            Field::Date(at) => table.records().all(|row| row[at] <= Date::MAX.cell()),
            _ => true,
        });
        let uids = if metric.has_uids() { table.len() } else { 0 };
        let is_whole = table.records().remainder().is_empty() && table.uids.iter().len() == uids;
        input.check(metric.name() == name && has_real_dates && is_whole)?;
        input.finish().map(|()| table)
    }
}
