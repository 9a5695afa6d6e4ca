//! Tables as bytes, for sending a shard's result to be merged.
//!
//! Version 1 holds the kind, the question in its `saved_as` wording, the cells and the ids.
//! An *extended* kind adds the question's qualifier, the groups and the column `complete`. A table
//! with none of them keeps its plain kind, which every release reads. A *named* kind ends
//! with the names of its steps.

use super::{Extras, Question, Table};
use crate::error::{Quoted, Result, error};
use crate::ids::Uids;
use crate::memory;
use crate::query::metrics::SHAPES;
use crate::saved::{Format, Reader, Writer};

const FORMAT: Format = Format { name: "Table", kind: b'T', newest: 1 };
/// Version 1 repeats the terms `by` and `top` of this kind before its question.
const EXTENDED: &str = "extended ";
const NAMED: &str = "named ";
const LEADERBOARD: &str = "leaderboard";

impl<R> Table<R> {
    /// The versioned, checksummed form that [`load`](Table::load) reads.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn save(&self) -> Result<Vec<u8>> {
        let is_plain = self.question.qualifier.is_empty() && self.extras == Extras::default();
        let mut out = FORMAT.writer();
        let named = if self.step_names().is_empty() { "" } else { NAMED };
        out.sized([named, if is_plain { "" } else { EXTENDED }, self.kind()].concat().as_bytes())?;
        if let Some((by, top)) = repeated_terms(&self.question) {
            out.sized(by.as_bytes())?;
            out.number(top)?;
        }
        out.sized(self.question.saved().as_bytes())?;
        out.numbers(self.cells.iter().copied())?;
        self.uids.write(&mut out)?;
        if !is_plain {
            self.write_extras(&mut out)?;
        }
        if !named.is_empty() {
            self.question.write_step_names(&mut out)?;
        }
        Ok(out.finish())
    }

    fn write_extras(&self, out: &mut Writer) -> Result<()> {
        out.sized(self.question.qualifier.as_bytes())?;
        out.number(self.extras.groups.len() as u64)?;
        for (name, rows) in &self.extras.groups {
            out.sized(name.as_bytes())?;
            out.number(*rows as u64)?;
        }
        out.number(self.complete().is_some().into())?;
        out.sized(&memory::collect(self.complete().into_iter().flatten().map(|&flag| flag.into()))?)
    }

    fn read_extras(&mut self, input: &mut Reader) -> Result<()> {
        self.question.qualifier = input.text()?.into();
        self.title = self.question.title();
        for _ in 0..input.number::<u16>()? {
            self.extras.groups.push((input.text()?.into(), input.number::<u32>()? as usize));
        }
        let has_complete = input.number::<u8>()? == 1;
        let flags = memory::collect(input.sized()?.iter().map(|&flag| flag != 0))?;
        let grouped: u64 = self.extras.groups.iter().map(|group| group.1 as u64).sum();
        let is_plain = self.extras.groups.is_empty() && !has_complete;
        input.check(is_plain || !self.question.shape.has_uids)?;
        input.check(self.extras.groups.is_empty() || grouped == self.len() as u64)?;
        input.check(flags.len() == if has_complete { self.len() } else { 0 })?;
        self.extras.complete = has_complete.then_some(flags);
        Ok(())
    }
}

impl Table {
    /// Reads a table that this release or an earlier one saved.
    ///
    /// # Errors
    /// `Corrupt` if it was cut short or altered, or comes from a later release.
    pub fn load(saved: &[u8]) -> Result<Self> {
        let mut input = FORMAT.reader(saved)?;
        let kind = input.text()?;
        let named = kind.strip_prefix(NAMED);
        let kind = named.unwrap_or(kind);
        let extended = kind.strip_prefix(EXTENDED);
        let question = read_question(extended.unwrap_or(kind), &mut input)?;
        let shape = question.shape;
        let cells = memory::collect(input.numbers()?)?;
        input.check(input.version == 1)?;
        let mut table = Self::of_cells(question, cells).with_uids(Uids::read(&mut input)?);
        if extended.is_some() {
            table.read_extras(&mut input)?;
        }

        let mut rows = table.records().cells();
        let uids = if shape.has_uids { rows.len() } else { 0 };
        input.check(rows.remainder().is_empty() && table.uids.iter().len() == uids)?;
        input.check(rows.all(shape.is_sound))?;
        if named.is_some() {
            table.read_step_names(&mut input)?;
        }
        input.finish().map(|()| table)
    }
}

fn read_question(kind: &str, input: &mut Reader) -> Result<Question> {
    // Shapes of one kind differ in their wording.
    let mut shapes = SHAPES.iter().filter(|shape| shape.kind == kind).peekable();
    shapes.peek().ok_or_else(|| {
        error!(Corrupt, "this release has no table of {}: upgrade daybits", Quoted(kind))
    })?;
    let repeated = match kind {
        LEADERBOARD => Some((input.text()?, input.number()?)),
        _ => None,
    };
    let saved = input.text()?;
    let question =
        shapes.find_map(|shape| Question::read(shape, saved)).ok_or_else(|| input.damaged())?;
    input.check(repeated == repeated_terms(&question))?;
    Ok(question)
}

fn repeated_terms(question: &Question) -> Option<(&str, u64)> {
    if question.shape.kind != LEADERBOARD {
        return None;
    }
    Some((question.term("by")?, question.term("top")?.parse().ok()?))
}
