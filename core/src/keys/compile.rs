//! From a pattern's text and options to a checked [`KeyPattern`].

use super::spelling::respell;
use super::template::{Number, Template};
use super::{KeyPattern, KeyPeriod, Layout, Options};
use crate::Date;
use crate::date::Span;
use crate::error::{Error, ErrorKind, Quoted, Result, ensure, error};
use crate::ids::check_segment_size;

const MAX_DAY_SHIFT: i64 = 65_535;

impl KeyPattern {
    /// Compiles a pattern. With default options, `str::parse` does the same. [`Options`] has an
    /// example.
    ///
    /// # Errors
    /// `Invalid` for a pattern that fits no layout or could be read two ways, and for an option that
    /// it has no use for. `Range` for a shift or segment size out of bounds.
    pub fn with_options(pattern: &str, options: Options) -> Result<Self> {
        Self::compile(pattern, &options).map_err(|why| {
            // Only text of a sane length gets as far as being invalid.
            let ours = (why.kind() == ErrorKind::Invalid).then(|| respell(pattern));
            match ours.filter(|ours| Self::compile(ours, &options).is_ok()) {
                Some(ours) => error!(
                    Invalid,
                    "{} is spelt another way: for keys like that, write {ours:?}",
                    Quoted(pattern)
                ),
                None => why,
            }
        })
    }

    fn compile(pattern: &str, options: &Options) -> Result<Self> {
        let template = Template::parse(pattern, options.event.as_deref())?;
        let period = KeyPeriod::of(&template).ok_or_else(|| no_layout(pattern))?;
        let layout = Layout::of(template.has_uid(), period).ok_or_else(|| no_layout(pattern))?;
        let days = days_named(pattern, &template, period, options.epoch, options.year)?;
        let segmented = template.has(Number::Segment);
        ensure!(
            segmented == options.segment_size.is_some() && (!segmented || layout.bit_is_user()),
            Invalid,
            "{{segment}} and a KeyPattern's segment size option go together, and only on per-day keys"
        );
        options.segment_size.map(check_segment_size).transpose()?;
        ensure!(
            layout.bit_is_user() || (0..=MAX_DAY_SHIFT).contains(&options.shift),
            Range,
            "the shift of per-user keys runs from 0 to {MAX_DAY_SHIFT}, not {}",
            options.shift
        );
        ensure!(
            !options.map_ids || template.has_uid() || segmented,
            Invalid,
            "these keys have no id to map: give the loader the IdMap that they were written with"
        );
        let (options, naming_part) = (options.clone(), options.naming_part());
        Ok(Self { text: pattern.into(), template, layout, period, days, options, naming_part })
    }

    /// The same keys for one event.
    pub(crate) fn for_event(&self, event: &str) -> Result<Self> {
        let options = Options { event: Some(event.into()), ..self.options.clone() };
        Self::compile(&self.text, &options)
    }

    /// The patterns that differ from this one only in whether numbers have a leading zero.
    pub(crate) fn other_paddings(&self) -> Vec<Self> {
        let texts = [1, 2].map(|width| self.template.text_with_width(width));
        let options = Options { event: None, ..self.options.clone() };
        let others = texts.iter().filter_map(|text| Self::compile(text, &options).ok());
        others.filter(|other| other.template != self.template).collect()
    }
}

fn no_layout(pattern: &str) -> Error {
    error!(
        Invalid,
        "{} fits no layout: name a day, a week or a month; a year with {{uid}}; or an hour without. `inspect` finds the patterns that a database has",
        Quoted(pattern)
    )
}

/// The days that the names can stand for.
fn days_named(
    pattern: &str,
    template: &Template,
    period: KeyPeriod,
    epoch: Option<Date>,
    year: Option<i32>,
) -> Result<Span> {
    let is_endless = period == KeyPeriod::Endless;
    let lacks_year = !is_endless && !template.has_year();
    ensure!(
        epoch.is_some() || !is_endless,
        Invalid,
        "{} has no date: add one such as {{yyyyMM}}, or let `inspect` find the pattern{}",
        Quoted(pattern),
        match pattern.contains(['*', '%', '?']) {
            true => "",
            false => ". Only if one key holds a user's whole history, give a KeyPattern its epoch",
        }
    );
    ensure!(epoch.is_none() || is_endless, Invalid, "only names with no date take an epoch");
    ensure!(
        year.is_some() || !lacks_year,
        Invalid,
        "{} has no year: add {{yyyy}}, or give a KeyPattern the year that these keys are of",
        Quoted(pattern)
    );
    ensure!(year.is_none() || lacks_year, Invalid, "only a date that lacks its year takes one");
    ensure!(year.is_none_or(|year| year >= 1000), Range, "write the year in full, such as 2026");

    let (first, last) = match year {
        Some(year) => (year, year),
        None if template.has(Number::ShortYear) || template.is_split_at_century => (2000, 2099),
        None => return Ok(Span { first: epoch.unwrap_or(Date::MIN), last: Date::MAX }),
    };
    // 4 January is always in a year's first ISO week, and 28 December in its last.
    let (first_day, last_day) = if period == KeyPeriod::Week { (4, 28) } else { (1, 31) };
    Ok(Span {
        first: period.around(Date::new(first, 1, first_day)?, Date::MIN).first,
        last: period.around(Date::new(last, 12, last_day)?, Date::MIN).last,
    })
}
