//! Tables as bytes, for sending a shard's result to be merged.
//!
//! Version 1 holds the kind, the question in its `saved_as` wording, the cells and the ids.

use super::{Question, Table};
use crate::activity::metrics::SHAPES;
use crate::error::{Quoted, Result, error};
use crate::saved::{Format, Reader};
use crate::{Uids, memory};

const FORMAT: Format = Format { name: "Table", kind: b'T', newest: 1 };
/// Version 1 repeats the terms `by` and `top` of this kind before its question.
const LEADERBOARD: &str = "leaderboard";

impl<R> Table<R> {
    /// The versioned, checksummed form that [`load`](Table::load) reads.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn save(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.writer();
        out.sized(self.kind().as_bytes())?;
        if let Some((by, top)) = repeated_terms(&self.question) {
            out.sized(by.as_bytes())?;
            out.number(top)?;
        }
        out.sized(self.question.saved().as_bytes())?;
        out.numbers(self.cells.iter().copied())?;
        self.uids.write(&mut out)?;
        Ok(out.finish())
    }
}

impl Table {
    /// Reads a table that this release or an earlier one saved.
    ///
    /// # Errors
    /// `Corrupt` if it was cut short or altered, or comes from a later release.
    pub fn load(saved: &[u8]) -> Result<Self> {
        let mut input = FORMAT.reader(saved)?;
        let question = match input.version {
            1 => read_question_v1(&mut input)?,
            _ => return Err(input.damaged()),
        };
        let shape = question.shape;
        let cells = memory::collect(input.numbers()?)?;
        let table = Self::of_cells(question, cells).with_uids(Uids::read(&mut input)?);

        let mut rows = table.records().cells();
        let uids = if shape.has_uids { rows.len() } else { 0 };
        input.check(rows.remainder().is_empty() && table.uids.iter().len() == uids)?;
        input.check(rows.all(shape.is_sound))?;
        input.finish().map(|()| table)
    }
}

fn read_question_v1(input: &mut Reader) -> Result<Question> {
    let kind = input.text()?;
    let shape = SHAPES.iter().find(|shape| shape.kind == kind).ok_or_else(|| {
        error!(Corrupt, "this release has no table of {}: upgrade daybits", Quoted(kind))
    })?;
    let repeated = match kind {
        LEADERBOARD => Some((input.text()?, input.number()?)),
        _ => None,
    };
    let question = Question::read(shape, input.text()?).ok_or_else(|| input.damaged())?;
    input.check(repeated == repeated_terms(&question))?;
    Ok(question)
}

fn repeated_terms(question: &Question) -> Option<(&str, u64)> {
    if question.shape.kind != LEADERBOARD {
        return None;
    }
    Some((question.term("by")?, question.term("top")?.parse().ok()?))
}
