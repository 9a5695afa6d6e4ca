//! Results as tables that merge exactly.

mod merge;
mod metric;
pub mod rows;
mod saved;

use std::{fmt, marker::PhantomData};

use metric::Field;
pub(super) use metric::Metric;

use crate::error::{Quoted, Result, error};
use crate::{Date, Uids, memory};

/// A result. `rows` gives typed rows of `R`, and [`column`](Self::column) the same by name.
#[derive(Clone, PartialEq, Eq)]
pub struct Table<R = ()> {
    metric: Metric,
    /// States the whole question, so tables with one title have the same rows.
    title: String,
    /// Row after row, as the metric lays them out.
    cells: Vec<u64>,
    uids: Uids,
    row: PhantomData<R>,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
pub enum Column {
    /// Days.
    Dates(Vec<Date>),
    /// Users, days, ages or ranks.
    Counts(Vec<i64>),
    /// Streak lengths.
    Lengths(Vec<u16>),
    /// Rates and means; NaN where there is nobody to divide by.
    Rates(Vec<f64>),
    /// Yes or no.
    Flags(Vec<bool>),
    /// Users' own ids.
    Uids(Uids),
}

impl Date {
    pub(super) fn cell(self) -> u64 {
        self.0.into()
    }
}

impl<R> Table<R> {
    pub(super) fn new<const N: usize>(
        metric: Metric,
        title: String,
        rows: impl Iterator<Item = [u64; N]>,
    ) -> Result<Self> {
        debug_assert_eq!(N, metric.width());
        Ok(Self { cells: memory::collect(rows)?.into_flattened(), ..Self::empty(metric, title) })
    }

    pub(super) fn empty(metric: Metric, title: String) -> Self {
        Self { metric, title, cells: Vec::new(), uids: Uids::Signed(Vec::new()), row: PhantomData }
    }

    pub(super) fn with_uids(self, uids: Uids) -> Self {
        Self { uids, ..self }
    }

    /// The same table, for code that handles every kind alike. `try_into` undoes it.
    pub fn untyped(self) -> Table {
        self.with_rows()
    }

    fn with_rows<T>(self) -> Table<T> {
        let Self { metric, title, cells, uids, .. } = self;
        Table { metric, title, cells, uids, row: PhantomData }
    }

    /// The name of the call that made it, such as `retention`.
    pub fn kind(&self) -> &'static str {
        self.metric.name()
    }

    /// The question that it answers, in words.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.records().len()
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// The names of its columns, in order.
    pub fn columns(&self) -> Vec<&'static str> {
        self.metric.fields().iter().map(|field| field.0).collect()
    }

    /// One column, by name.
    pub fn column(&self, name: &str) -> Result<Column> {
        let field = self.metric.fields().iter().find(|field| field.0 == name).ok_or_else(|| {
            error!(
                Invalid,
                "there is no column {}, only {}",
                Quoted(name),
                self.columns().join(", ")
            )
        })?;
        let cells = |at: usize| self.records().map(move |record| record[at]);
        Ok(match field.1 {
            Field::Date(at) => {
                Column::Dates(memory::collect(cells(at).map(|day| Date(day as u32)))?)
            }
            Field::Count(at) => {
                Column::Counts(memory::collect(cells(at).map(|count| count as i64))?)
            }
            Field::Length(at) => {
                Column::Lengths(memory::collect(cells(at).map(|days| days as u16))?)
            }
            Field::Flag(at) => Column::Flags(memory::collect(cells(at).map(|flag| flag != 0))?),
            Field::Rate(rate) => Column::Rates(memory::collect(
                self.records().map(|row| rate(row).unwrap_or(f64::NAN)),
            )?),
            Field::Rank => Column::Counts(memory::collect(self.ranks().map(|rank| rank as i64))?),
            Field::Uid => Column::Uids(self.uids.try_clone()?),
        })
    }

    fn records(&self) -> std::slice::ChunksExact<'_, u64> {
        self.cells.chunks_exact(self.metric.width())
    }

    fn ranks(&self) -> impl Iterator<Item = u64> {
        let mut leader = (0, None);
        (1..).zip(self.records()).map(move |(place, record)| {
            let length = self.metric.ranked(record);
            if leader.1 != Some(length) {
                leader = (place, Some(length));
            }
            leader.0
        })
    }
}

impl<R> fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Table: {}; {} rows>", self.title, self.len())
    }
}
