//! What a comparison's table holds. It keeps both groups' counts, so it merges like any other.

use super::interval::Share;
use crate::Date;
use crate::error::{Error, Result};
use crate::query::Table;
use crate::query::table::{Cell, Field, ReadColumn, Shape, add_sparse_counts};

/// A date, a step, an age and a last age. Those that the compared table lacks are [`ABSENT`].
pub(super) type Labels = [u64; LABELS];

pub(super) const ABSENT: u64 = u64::MAX;
const LABELS: usize = 4;
const WIDTH: usize = LABELS + 4;
const KIND: &str = "comparison";

/// One group's rate beside the control's. It has the labels of the row that was compared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Comparison {
    /// The period of entry, for a funnel by periods.
    pub date: Option<Date>,
    /// The step, for a funnel.
    pub step: Option<u32>,
    /// The age, or a bracket's first, for an average.
    pub age: Option<u32>,
    /// A bracket's last age.
    pub age_to: Option<u32>,
    /// The group's rate, if it has anybody.
    pub rate: Option<f64>,
    /// The control's rate, if it has anybody.
    pub control_rate: Option<f64>,
    /// `rate` less `control_rate`.
    pub difference: Option<f64>,
    /// The low end of the difference's 95% interval.
    pub low: Option<f64>,
    /// Its high end.
    pub high: Option<f64>,
}

pub(super) fn cells(labels: Labels, own: Share, control: Share) -> [u64; WIDTH] {
    let [date, step, age, age_to] = labels;
    [date, step, age, age_to, own.part, own.whole, control.part, control.whole]
}

impl Comparison {
    fn read(cells: &[u64]) -> Self {
        let &[date, step, age, age_to, part, whole, control_part, control_whole] = cells else {
            unreachable!("a table's rows are as wide as its shape")
        };
        let own = Share { part, whole };
        let control = Share { part: control_part, whole: control_whole };
        let difference = own.less(control);
        Self {
            date: label(date),
            step: label(step),
            age: label(age),
            age_to: label(age_to),
            rate: own.rate(),
            control_rate: control.rate(),
            difference: difference.map(|difference| difference.value),
            low: difference.map(|difference| difference.low),
            high: difference.map(|difference| difference.high),
        }
    }
}

fn label<T: Cell>(cell: u64) -> Option<T> {
    (cell != ABSENT).then(|| T::from_cell(cell))
}

impl Table<Comparison> {
    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Comparison> {
        self.records().cells().map(Comparison::read)
    }
}

impl TryFrom<Table> for Table<Comparison> {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        table.expect_kind(KIND)
    }
}

/// The column of one of the row's fields, with a stand-in for a label that a row lacks.
macro_rules! column {
    ($name:ident $(or $absent:expr)?) => {{
        let read: ReadColumn = |records| {
            Field::column(records.cells().map(|cells| Comparison::read(cells).$name $(.unwrap_or($absent))?))
        };
        (stringify!($name), read)
    }};
}

/// Comparisons are one kind of table, and differ only in the labels that they show.
macro_rules! shape {
    ($saved_as:literal, $($label:ident or $absent:expr),+) => {
        Shape {
            kind: KIND,
            title: "{of}",
            saved_as: $saved_as,
            width: WIDTH,
            columns: &[
                $(column!($label or $absent),)+
                column!(rate),
                column!(control_rate),
                column!(difference),
                column!(low),
                column!(high),
            ],
            has_uids: false,
            is_sound: |cells| cells[0] == ABSENT || cells[0] <= <Date as Cell>::MAX,
            merge: |ours, theirs| add_sparse_counts(ours, theirs, LABELS),
        }
    };
}

pub(in crate::query::metrics) const OF_STEPS: Shape = shape!("Steps of: {of}", step or 0);
pub(in crate::query::metrics) const OF_DATED_STEPS: Shape =
    shape!("Dated steps of: {of}", date or Date::MIN, step or 0);
pub(in crate::query::metrics) const OF_AGES: Shape = shape!("Ages of: {of}", age or 0);
pub(in crate::query::metrics) const OF_BRACKETS: Shape =
    shape!("Brackets of: {of}", age or 0, age_to or 0);
