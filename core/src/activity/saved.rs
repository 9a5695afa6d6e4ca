//! An activity as bytes: its first day, its shift or map, its warnings and its days; and then its
//! period, if that is longer than a day.
//!
//! Version 1 has every day as plain bits, and is still written while that wastes little, so that
//! earlier releases can read it.

use super::{Activity, Day};
use crate::activity::{LoadOptions, Period};
use crate::bitmap::MAX_BYTES;
use crate::ids::{IdMap, IdSpace};
use crate::saved::Format;
use crate::{Date, Result, Weekday};

const FORMAT: Format = Format { name: "Activity", kind: b'A', newest: 2 };
const WORTH_PACKING: u64 = 4096;

impl Activity<'_> {
    /// The versioned, checksummed form that [`load`](Self::load) reads. It holds the id map.
    ///
    /// # Errors
    /// `Limit` if memory runs out.
    pub fn save(&self) -> Result<Vec<u8>> {
        let sparse_days = self.days.iter().filter(|day| day.is_saved_as_gaps());
        let sparse_bytes: u64 = sparse_days.map(|day| day.strlen() as u64).sum();
        let version = if sparse_bytes > WORTH_PACKING { 2 } else { 1 };
        let mut out = Format { newest: version, ..FORMAT }.writer();
        out.sized(self.start().to_string().as_bytes())?;
        out.bytes(&self.shift().to_le_bytes())?;
        out.sized(&self.ids().map_or(Ok(Vec::new()), IdMap::save)?)?;
        out.number(self.size as u64)?;
        out.number(self.warnings.len() as u64)?;
        self.warnings.iter().try_for_each(|warning| out.sized(warning.as_bytes()))?;
        out.number(self.days.len() as u64)?;
        self.days.iter().try_for_each(|day| day.write(&mut out, version))?;
        if self.grain != Period::Day {
            out.sized(self.grain.to_string().as_bytes())?;
        }
        Ok(out.finish())
    }

    /// Reads a saved activity.
    ///
    /// # Errors
    /// `Corrupt` if it was cut short or altered, or comes from a later release.
    pub fn load(saved: &[u8]) -> Result<Self> {
        let mut input = FORMAT.reader(saved)?;
        let start: Date = input.text()?.parse().map_err(|_| input.damaged())?;
        let shift = i64::from_le_bytes(input.array()?);
        let ids =
            Some(input.sized()?).filter(|ids| !ids.is_empty()).map(IdMap::load).transpose()?;
        let space = IdSpace::new(shift, ids.as_ref()).map_err(|_| input.damaged())?;
        let size: usize = input.number()?;
        let mut warnings = Vec::new();
        for _ in 0..input.number::<u16>()? {
            warnings.push(input.text()?.to_owned());
        }
        let mut days = Vec::new();
        for _ in 0..input.number::<u16>()? {
            days.push(Day::read(&mut input)?);
        }
        let grain = if input.is_at_end() { "day" } else { input.text()? };
        let grain = Period::named(grain, Weekday::Monday).map_err(|_| input.damaged())?;

        let end = start.offset(days.len() as i64 - 1).filter(|&end| end >= start);
        let span = LoadOptions::default().range([start, end.ok_or_else(|| input.damaged())?])?;
        input.check(size <= MAX_BYTES && days.iter().all(|day| day.strlen() <= size))?;
        input.check(grain.whole_ones_in(span) == Some(span))?;
        let activity = Self { size, grain, warnings, ..Self::new(span, days, space) };
        input.check(activity.check_offsets(u32::MAX).is_ok())?;
        input.finish().map(|()| activity)
    }
}
