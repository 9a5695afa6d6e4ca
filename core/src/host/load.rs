//! The options of a host's loaders, and what a load does to the host's map.

use std::ops::RangeInclusive;

use super::{ActivityValue, Call, Population, SharedIds};
use crate::error::error;
use crate::{Activity, Date, IdMap, LoadOptions, Missing, Result, Stray};

/// Ids below this are offsets however few they are: a day of them takes 2 MiB.
const SMALL_IDS: i128 = 1 << 24;
/// Larger ids are offsets while there is an event for every so many of them.
const IDS_PER_EVENT: i128 = 64;

/// One load. The caller's map takes its new ids only if it succeeds.
pub struct Load {
    pub options: LoadOptions,
    ids: Option<SharedIds>,
}

impl Load {
    pub fn read<V: ActivityValue>(call: &mut Call<V>) -> Result<Self, V::Error> {
        let ids = call.take("ids").map(|ids| ids.ids()).transpose()?;
        let options = LoadOptions {
            start: call.option("start")?,
            end: call.option("end")?,
            missing: call.option_or("missing", Missing::Refuse)?,
            stray: call.option_or("stray", Stray::Refuse)?,
            ids: ids.as_ref().map(SharedIds::snapshot),
            shift: call.option_or("shift", 0)?,
            max_offset: call.option("max_offset")?,
        };
        Ok(Self { options, ids })
    }

    /// Gives a table of events a map, if its ids are too large or sparse to be offsets and the
    /// caller did not say what to do. `integers` is their range, or `None` for ids of another type.
    pub fn map_if_needed(&mut self, events: usize, integers: Option<RangeInclusive<i128>>) {
        let limit = (IDS_PER_EVENT * events as i128).clamp(SMALL_IDS, 1 << 32);
        let are_offsets = integers.is_some_and(|ids| *ids.start() >= 0 && *ids.end() < limit);
        if events > 0 && !are_offsets && self.ids.is_none() && self.options.shift == 0 {
            self.ids = Some(SharedIds::default());
            self.options.ids = Some(IdMap::new());
        }
    }

    pub fn finish(&self, activity: Activity<'static>) -> Result<Population> {
        if let (Some(shared), Some(before), Some(after)) =
            (&self.ids, &self.options.ids, activity.ids())
        {
            shared.write_back(before, after)?;
        }
        Ok(Population { activity, ids: self.ids.clone() })
    }
}

/// The day of a wall-clock time, given as whole hours since the start of 1970.
pub fn date_of_unix_hour(hours: i64, day_starts_at: u32) -> Result<Date> {
    let day_starts_at = u8::try_from(day_starts_at)
        .map_err(|_| error!(Range, "an hour runs from 0 to 23, not {day_starts_at}"))?;
    Date::from_unix_days(hours.div_euclid(24))?.at_hour(hours.rem_euclid(24) as u8, day_starts_at)
}
