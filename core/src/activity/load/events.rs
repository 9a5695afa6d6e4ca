//! An activity from columns of events, a batch at a time.
//!
//! Events go through in small chunks: first every id becomes an offset, and then every bit is set.
//! Each step is a short loop whose cache misses overlap.
//!
//! Whether integer ids are too sparse to be offsets depends on how many events there are in all.
//! So while they look too sparse, events wait in a list. They are set once enough have come, and
//! otherwise the end decides between a map, a refusal and setting them anyway.

use std::collections::BTreeMap;

use super::assigner::Assigner;
use super::growing_days::{GrowingDays, lengthen};
use super::{LoadOptions, Missing, check_density, doubts};
use crate::activity::{Activity, Day};
use crate::bitmap::{Bitmap, mask};
use crate::date::Span;
use crate::error::{Quoted, Result, ensure};
use crate::ids::{Id, IdMap, IdSpace};
use crate::{Date, memory};

const CHUNK: usize = 1024;
/// Ids below this are offsets however few they are: a day of them takes 2 MiB.
const SMALL_IDS: u64 = 1 << 24;
/// Larger ids are offsets while there is an event for every so many of them.
const IDS_PER_EVENT: u64 = 64;
pub(super) const MOST_NAMES: usize = 1000;
/// In a dictionary's offsets, a value that no event has used yet.
const UNUSED: u32 = u32::MAX;

/// Builds an [`Activity`] from events that come in batches, in any order and with repeats.
/// It keeps no copy of them.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::{EventLoader, LoadOptions};
/// use daybits::query::Query;
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let mut loader = EventLoader::new(&LoadOptions::default())?;
/// loader.add([7, 8], [may(2), may(1)])?;
/// loader.add([7], [may(1)])?;
/// assert_eq!(Query::new(&loader.finish()?).count_every(may(1), may(2))?, 1);
/// # Ok::<(), daybits::Error>(())
/// ```
pub struct EventLoader {
    options: LoadOptions,
    bounds: Span,
    assigner: Assigner,
    /// One for each named event, or else one for all. Batches go to the current one.
    lanes: Vec<Lane>,
    names: BTreeMap<String, usize>,
    current: usize,
    /// Rows in all, and those in the range.
    rows: u64,
    events: u64,
    highest: u32,
    /// Present while the ids are offsets, but could yet be given a map.
    arrivals: Option<Arrivals>,
}

#[derive(Default)]
struct Lane {
    days: GrowingDays,
    waiting: Vec<(Date, u32)>,
}

/// The order in which ids first came, which is the order of a map's offsets.
#[derive(Default)]
struct Arrivals {
    seen: Vec<u8>,
    order: Vec<u32>,
}

impl Arrivals {
    fn note(&mut self, events: &[(Date, u32)], highest: u32) -> Result<()> {
        if highest as usize / 8 >= self.seen.len() {
            lengthen(&mut self.seen, highest as usize / 8 + 1)?;
        }
        for &(_, id) in events {
            let byte = &mut self.seen[id as usize / 8];
            if *byte & mask(id) == 0 {
                *byte |= mask(id);
                memory::push(&mut self.order, id)?;
            }
        }
        Ok(())
    }
}

impl EventLoader {
    /// A loader that has no event yet.
    ///
    /// # Errors
    /// `Invalid` or `Range` for options that do not go together.
    pub fn new(options: &LoadOptions) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            bounds: options.bounds()?,
            assigner: Assigner::new(options.shift, options)?,
            lanes: vec![Lane::default()],
            names: BTreeMap::new(),
            current: 0,
            rows: 0,
            events: 0,
            highest: 0,
            arrivals: None,
        })
    }

    /// Gives the ids a map if they turn out to be text, or too large or sparse to be offsets.
    /// It does nothing if the options have a map or a shift. Call it before the first batch.
    pub fn mapping_if_needed(mut self) -> Self {
        let is_open = self.options.ids.is_none() && self.options.shift == 0 && self.rows == 0;
        self.arrivals = is_open.then(Arrivals::default);
        self
    }

    /// Adds two columns of one length. After an error, some of their events may be in.
    ///
    /// # Errors
    /// `Mismatch` for columns of unequal length, `Range` or `Limit` for an id that gives no offset,
    /// and `Limit` past 65,535 days.
    pub fn add<'i>(
        &mut self,
        uids: impl IntoIterator<Item: Into<Id<'i>>, IntoIter: ExactSizeIterator>,
        dates: impl IntoIterator<Item = Date, IntoIter: ExactSizeIterator>,
    ) -> Result<()> {
        let mut events = self.in_range(uids.into_iter(), dates.into_iter())?;
        let mut chunk = Vec::with_capacity(CHUNK);
        let mut unmapped = Vec::new();
        loop {
            chunk.clear();
            if let IdSpace::Shift(shift) = self.assigner.space {
                let is_open = self.arrivals.is_some();
                for (uid, date) in events.by_ref().take(CHUNK) {
                    let uid: Id = uid.into();
                    let offset =
                        uid.checked_offset(shift).filter(|_| !is_open || matches!(uid, Id::Int(_)));
                    let Some(offset) = offset else {
                        unmapped.push((uid, date));
                        break;
                    };
                    chunk.push((date, offset));
                }
            } else {
                unmapped.extend(events.by_ref().take(CHUNK).map(|(uid, date)| (uid.into(), date)));
            }
            if chunk.is_empty() && unmapped.is_empty() {
                return Ok(());
            }
            self.add_offsets(&chunk)?;
            if !unmapped.is_empty() {
                let offsets = self.offsets_of(unmapped.iter().map(|event| event.0))?;
                chunk.clear();
                chunk.extend(unmapped.drain(..).map(|event| event.1).zip(offsets));
                self.add_offsets(&chunk)?;
            }
        }
    }

    /// As [`add`](Self::add), with a third column that names each event. End with
    /// [`finish_by_event`](Self::finish_by_event).
    ///
    /// # Errors
    /// As that, and `Limit` past 1,000 names.
    pub fn add_named<'i, 'n>(
        &mut self,
        uids: impl IntoIterator<Item: Into<Id<'i>>, IntoIter: ExactSizeIterator>,
        dates: impl IntoIterator<Item = Date, IntoIter: ExactSizeIterator>,
        names: impl IntoIterator<Item: Into<Id<'n>>, IntoIter: ExactSizeIterator>,
    ) -> Result<()> {
        let uids = uids.into_iter();
        let dates = dates.into_iter();
        let names = names.into_iter();
        let lengths = [uids.len(), dates.len(), names.len()];
        ensure!(
            lengths == [lengths[0]; 3],
            Mismatch,
            "the ids, dates and events have {lengths:?} rows"
        );
        let mut rows = uids.zip(dates).zip(names).peekable();
        let mut by_lane: Vec<Vec<(Id, Date)>> = Vec::new();
        while rows.peek().is_some() {
            for ((uid, date), name) in rows.by_ref().take(4 * CHUNK) {
                let lane = self.lane_named(&name.into().as_text())?;
                by_lane.resize_with(by_lane.len().max(lane + 1), Vec::new);
                by_lane[lane].push((uid.into(), date));
            }
            for (lane, events) in by_lane.iter_mut().enumerate().filter(|lane| !lane.1.is_empty()) {
                self.current = lane;
                self.add(events.iter().map(|event| event.0), events.iter().map(|event| event.1))?;
                events.clear();
            }
        }
        self.current = 0;
        Ok(())
    }

    fn lane_named(&mut self, name: &str) -> Result<usize> {
        if let Some(&lane) = self.names.get(name) {
            return Ok(lane);
        }
        ensure!(
            self.names.len() < MOST_NAMES,
            Limit,
            "there are more than {MOST_NAMES} kinds of event, such as {}: is that the right column?",
            Quoted(name)
        );
        self.names.insert(name.into(), self.lanes.len());
        self.lanes.push(Lane::default());
        Ok(self.lanes.len() - 1)
    }

    /// As [`add`](Self::add), for ids that are places in a dictionary. Each value is looked up
    /// once, and `offsets` keeps the results: give an empty list with each new dictionary.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::EventLoader;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let mut loader = EventLoader::new(&Default::default())?.mapping_if_needed();
    /// let (dictionary, mut offsets) = (["ada".into(), "bob".into()], Vec::new());
    /// loader.add_coded(&dictionary, &mut offsets, &[1, 0, 1], &[1, 1, 2].map(may))?;
    /// assert_eq!(loader.finish()?.ids().unwrap().len(), 2);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`add`](Self::add), and `Mismatch` for a code or a list that is not of this dictionary.
    pub fn add_coded(
        &mut self,
        dictionary: &[Id],
        offsets: &mut Vec<u32>,
        codes: &[u32],
        dates: &[Date],
    ) -> Result<()> {
        if offsets.is_empty() {
            *offsets = memory::collect(std::iter::repeat_n(UNUSED, dictionary.len()))?;
        }
        let events = self.in_range(codes.iter().copied(), dates.iter().copied())?;
        let mut events = memory::collect(events.map(|(code, date)| (date, code)))?;
        let highest = events.iter().map(|event| event.1 as usize).max();
        ensure!(
            offsets.len() == dictionary.len() && highest.is_none_or(|code| code < dictionary.len()),
            Mismatch,
            "these codes or offsets are not those of a dictionary of {} ids",
            dictionary.len()
        );
        let codes = events.iter().map(|event| event.1 as usize);
        let new = memory::collect(codes.filter(|&code| offsets[code] == UNUSED))?;
        for new in new.chunks(CHUNK) {
            let found = self.offsets_of(new.iter().map(|&code| dictionary[code]))?;
            new.iter().zip(found).for_each(|(&code, offset)| offsets[code] = offset);
        }
        events.iter_mut().for_each(|(_, code)| *code = offsets[*code as usize]);
        self.add_offsets(&events)
    }

    fn in_range<T, U, D>(
        &mut self,
        uids: U,
        dates: D,
    ) -> Result<impl Iterator<Item = (T, Date)> + use<T, U, D>>
    where
        U: ExactSizeIterator<Item = T>,
        D: ExactSizeIterator<Item = Date>,
    {
        let (ids, days) = (uids.len(), dates.len());
        ensure!(ids == days, Mismatch, "there are {ids} ids but {days} dates");
        self.rows += ids as u64;
        let bounds = self.bounds;
        Ok(uids.zip(dates).filter(move |event| bounds.contains(event.1)))
    }

    /// For ids that are no plain offsets: they take a map, or are refused.
    fn offsets_of<'i>(
        &mut self,
        uids: impl ExactSizeIterator<Item = Id<'i>> + Clone,
    ) -> Result<Vec<u32>> {
        self.start_map()?;
        self.assigner.offsets(uids)
    }

    fn add_offsets(&mut self, events: &[(Date, u32)]) -> Result<()> {
        let Some(&(date, _)) = events.first() else { return Ok(()) };
        let mut span = Span::of(date, 1);
        let mut highest = self.highest;
        for &(date, offset) in events {
            span = Span { first: span.first.min(date), last: span.last.max(date) };
            highest = highest.max(offset);
        }
        self.highest = highest;
        self.events += events.len() as u64;
        self.lanes[self.current].days.cover(span)?;

        let days: u64 = self
            .lanes
            .iter()
            .filter_map(|lane| lane.days.span())
            .map(|span| span.len() as u64)
            .sum();
        let is_dense = check_density(days * (u64::from(highest) / 8 + 1), self.events).is_ok();
        if !is_dense || self.are_sparse() {
            let waiting = &mut self.lanes[self.current].waiting;
            memory::reserve(waiting, events.len())?;
            waiting.extend_from_slice(events);
            return Ok(());
        }
        let waiting = std::mem::take(&mut self.lanes[self.current].waiting);
        self.set(&waiting)?;
        self.set(events)
    }

    fn are_sparse(&self) -> bool {
        self.arrivals.is_some()
            && u64::from(self.highest) >= SMALL_IDS.max(IDS_PER_EVENT * self.rows)
    }

    fn set(&mut self, events: &[(Date, u32)]) -> Result<()> {
        if let Some(arrivals) = &mut self.arrivals {
            arrivals.note(events, self.highest)?;
        } else {
            self.assigner.check(self.highest)?;
        }
        self.lanes[self.current].days.set(events)
    }

    /// Moves the events so far from their own ids to a new map's offsets, if that is allowed.
    fn start_map(&mut self) -> Result<()> {
        let Some(Arrivals { order, .. }) = self.arrivals.take() else { return Ok(()) };
        self.options.ids = Some(IdMap::new());
        self.assigner = Assigner::new(0, &self.options)?;
        let mut map = |ids: &mut [u32]| {
            ids.chunks_mut(CHUNK).try_for_each(|ids| {
                let offsets = self.assigner.offsets(ids.iter().map(Id::from))?;
                ids.copy_from_slice(&offsets);
                Ok(())
            })
        };
        map(&mut { order })?;
        for day in self.lanes.iter_mut().flat_map(|lane| lane.days.iter_mut()) {
            let mut users = Bitmap::new(&day).offsets()?;
            map(&mut users)?;
            *day = Bitmap::from_offsets(&users)?.into_bytes();
        }
        for events in self.lanes.iter_mut().flat_map(|lane| lane.waiting.chunks_mut(CHUNK)) {
            let mut users = Vec::from_iter(events.iter().map(|event| event.1));
            map(&mut users)?;
            events.iter_mut().zip(users).for_each(|(event, offset)| event.1 = offset);
        }
        self.highest = self.assigner.space.offsets(0).saturating_sub(1) as u32;
        Ok(())
    }

    /// The activity. A day with no event is empty.
    ///
    /// # Errors
    /// `Missing` if no event is in the range, and `Limit` for ids too sparse to be offsets.
    pub fn finish<'a>(mut self) -> Result<Activity<'a>> {
        ensure!(self.names.is_empty(), Invalid, "named events end with finish_by_event");
        let span = self.settle()?;
        self.activity_of(0, span)
    }

    /// An activity for each name, sorted by name. All have one range and the same offsets.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn finish_by_event<'a>(mut self) -> Result<Vec<(String, Activity<'a>)>> {
        ensure!(self.lanes[0].days.span().is_none(), Invalid, "some of these events have no name");
        let span = self.settle()?;
        let names = std::mem::take(&mut self.names).into_iter();
        names.map(|(name, lane)| Ok((name, self.activity_of(lane, span)?))).collect()
    }

    /// Decides what the offsets are, and gives the range.
    fn settle(&mut self) -> Result<Span> {
        ensure!(
            self.events > 0 || self.rows == 0 || self.options.missing == Missing::Empty,
            Missing,
            "none of these events is in the range {}",
            self.bounds
        );
        if self.are_sparse() || self.check_density().is_err() {
            self.start_map()?;
        }
        self.check_density()?;
        self.assigner.check(self.highest)?;
        let spans = self.lanes.iter().filter_map(|lane| lane.days.span());
        self.options.range(spans.flat_map(|span| [span.first, span.last]))
    }

    fn check_density(&self) -> Result<()> {
        check_density(
            self.lanes.iter().map(|lane| lane.days.bytes_with(&lane.waiting)).sum(),
            self.events,
        )
    }

    fn activity_of<'a>(&mut self, lane: usize, span: Span) -> Result<Activity<'a>> {
        let Lane { mut days, waiting } = std::mem::take(&mut self.lanes[lane]);
        days.set(&waiting)?;
        days.cover(span)?;
        let days = days.into_days().map(Day::from_bytes).collect::<Result<_>>()?;
        let activity = Activity::new(span, days, self.assigner.space.clone());
        let mut warnings = doubts::stray_dates(&activity, &self.options);
        warnings.extend(doubts::empty_days(&activity, &self.options));
        warnings.extend(doubts::padded_ids(&activity, &self.options));
        activity.with_doubts(warnings)
    }
}
