//! Writing an activity back, in either layout or as events.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::activity::transpose::{self, Block, USERS};
use crate::activity::{Day, Period};
use crate::bitmap::{Bitmap, bit_range};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::Uids;
use crate::kernel::Or;
use crate::keys::KeyPattern;
use crate::query::Query;
use crate::{Date, memory};

/// What a segment takes in a half-empty tree of them.
const SEGMENT_ENTRY: usize = 2 * size_of::<(u64, Bitmap)>();

impl Query<'_, '_> {
    /// The keys and values of any layout, ready for SET. Per-user keys have the days outside the
    /// range clear, and everyone's weeks or months are written only if whole. Whole per-day keys of an activity with an `IdMap` hold its offsets.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let values = Query::new(&visits).to_keys(&"dau:{yyyyMMdd}".parse()?)?;
    /// assert_eq!((values[1].0.as_str(), values[1].1.offsets()?), ("dau:20260502", vec![7]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` if an id or a day has no place in those keys, and `Invalid` for keys that
    /// [`KeyPattern::locate`] refuses.
    pub fn to_keys(&self, keys: &KeyPattern) -> Result<Vec<(String, Bitmap)>> {
        keys.check_writable()?;
        keys.check_names_all(self.activity.span)?;
        Period::of_keys(keys).expect_whole_ones_in(self.activity.span)?;
        let options = keys.as_options();
        let mut values = Vec::new();
        if !keys.layout().bit_is_user() {
            for date in self.activity.span.days().take_while(|&date| Some(date) < options.epoch) {
                ensure!(
                    self.count_any(date, date)? == 0,
                    Range,
                    "users were active on {date}, before the keys' epoch"
                );
            }
            keys.periods(self.activity.span)
                .try_for_each(|period| self.write_period(keys, period, &mut values))?;
        } else if keys.is_shared_by_all() && options.shift == self.activity.shift() {
            for days in self.days_of_each_key(keys) {
                values.push((
                    keys.key(days.first, None, 0),
                    self.offsets_any(days.first, days.last)?,
                ));
            }
        } else {
            self.write_segments(keys, &mut values)?;
        }
        Ok(values)
    }

    /// Who was active when, as two columns, by date and then by offset.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let (uids, dates) = Query::new(&visits).to_events()?;
    /// assert_eq!((uids.iter().last(), dates.last()), (Some(7.into()), Some(&may(2))));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn to_events(&self) -> Result<(Uids, Vec<Date>)> {
        self.activity.check_has_days()?;
        let mut offsets = Vec::new();
        let mut dates = Vec::new();
        for date in self.activity.span.days() {
            let active = self.offsets_on(date)?;
            memory::reserve(&mut offsets, active.len())?;
            memory::reserve(&mut dates, active.len())?;
            offsets.extend(active);
            dates.resize(offsets.len(), date);
        }
        Ok((self.activity.space.uids(&offsets)?, dates))
    }

    fn offsets_on(&self, date: Date) -> Result<Vec<u32>> {
        let day = &self.activity.days_of(Span::of(date, 1))?[0];
        let is_among =
            |&offset: &u32| self.terms.among.as_ref().is_none_or(|among| among.getbit(offset));
        memory::collect(day.pages().flat_map(Cow::into_owned).filter(is_among))
    }

    /// Part of a week or month would be read back as the whole of it.
    fn days_of_each_key(&self, keys: &KeyPattern) -> impl Iterator<Item = Span> {
        keys.periods(self.activity.span)
            .filter(|&period| period.overlap(self.activity.span) == Some(period))
    }

    /// Every segment in use gets a key for every day, so that none seems to have expired.
    fn write_segments(&self, keys: &KeyPattern, values: &mut Vec<(String, Bitmap)>) -> Result<()> {
        ensure!(
            !keys.is_shared_by_all() || self.activity.ids().is_none(),
            Invalid,
            "offsets come from a shift or an IdMap, not both"
        );
        if let (None, Some(size)) = (self.activity.ids(), keys.as_options().segment_size)
            && self.activity.shift() == keys.as_options().shift
        {
            return self.cut_segments(keys, size, values);
        }
        let slot = |offset| keys.user_bit(self.activity.space.uid(offset));
        let mut headroom = memory::Headroom::default();
        let mut blank = BTreeMap::new();
        for offset in self.offsets_any(self.activity.start(), self.activity.end())?.offsets()? {
            if blank.insert(slot(offset)?.0, Bitmap::default()).is_none() {
                headroom.take(SEGMENT_ENTRY)?;
            }
        }
        if blank.is_empty() {
            blank.insert(0, Bitmap::default());
        }
        for days in self.days_of_each_key(keys) {
            headroom.take(blank.len() * SEGMENT_ENTRY)?;
            let mut segments = blank.clone();
            for offset in self.offsets_any(days.first, days.last)?.offsets()? {
                let (segment, bit) = slot(offset)?;
                segments.entry(segment).or_default().setbit(bit, true)?;
            }
            for (segment, value) in segments {
                let key = keys.key(days.first, None, segment);
                headroom.take(key.capacity())?;
                memory::push(values, (key, value))?;
            }
        }
        Ok(())
    }

    /// Where the offsets are the segments' own, each value is a piece of its day.
    fn cut_segments(
        &self,
        keys: &KeyPattern,
        size: u64,
        values: &mut Vec<(String, Bitmap)>,
    ) -> Result<()> {
        let everyone = self.offsets_any(self.activity.start(), self.activity.end())?;
        let mut in_use = Vec::new();
        let mut next = everyone.first_set_from(0).or(Some(0));
        while let Some(offset) = next {
            memory::push(&mut in_use, offset / size)?;
            next = everyone.first_set_from((offset / size + 1).saturating_mul(size));
        }
        let mut headroom = memory::Headroom::default();
        for days in self.days_of_each_key(keys) {
            let joined;
            let users = match self.activity.parts_of(days)? {
                [Day::Bits(day)] if self.terms.among.is_none() => day.as_bytes(),
                _ => {
                    joined = self.offsets_any(days.first, days.last)?;
                    joined.as_bytes()
                }
            };
            for &segment in &in_use {
                let key = keys.key(days.first, None, segment);
                let value = bit_range::cut(users, segment * size, size)?;
                headroom.take(key.capacity() + value.capacity())?;
                memory::push(values, (key, Bitmap::new(value)))?;
            }
        }
        Ok(())
    }

    fn write_period(
        &self,
        keys: &KeyPattern,
        period: Span,
        values: &mut Vec<(String, Bitmap)>,
    ) -> Result<()> {
        let Some(span) = period.overlap(self.activity.span) else { return Ok(()) };
        let days = self.activity.days_of(span)?;
        let active = self.offsets_any(span.first, span.last)?.offsets()?;
        // Empty days in front put each word at a byte of the value.
        let first_bit = (span.first.days_since(period.first) + keys.as_options().shift) as usize;
        let days: Vec<Option<&Day>> =
            std::iter::repeat_n(None, first_bit % 8).chain(days.iter().map(Some)).collect();
        let mut headroom = memory::Headroom::default();
        let mut blocks = vec![Block::default(); days.len().div_ceil(32)];
        for neighbours in active.chunk_by(|a, b| *a as usize / USERS == *b as usize / USERS) {
            let start = neighbours[0] as usize / USERS * (USERS / 8);
            for (block, days) in blocks.iter_mut().zip(days.chunks(32)) {
                *block = Block::default();
                for (row, day) in block.iter_mut().zip(days) {
                    let mut bytes = [0; USERS / 8];
                    day.inspect(|day| day.fold_into(Or, start, &mut bytes));
                    *row = transpose::day_row(bytes);
                }
                transpose::transpose(block);
            }
            for &offset in neighbours {
                let mut value = memory::with_capacity(first_bit / 8 + blocks.len() * 4)?;
                value.resize(first_bit / 8, 0);
                for block in &mut blocks {
                    value.extend(transpose::user_word(block, offset as usize).to_be_bytes());
                }
                while value.pop_if(|byte| *byte == 0).is_some() {}
                let key = keys.key(period.first, Some(self.activity.space.uid(offset)), 0);
                headroom.take(key.capacity() + value.capacity())?;
                memory::push(values, (key, Bitmap::new(value)))?;
            }
        }
        Ok(())
    }
}
