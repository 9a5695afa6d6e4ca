//! An activity from columns of events, a batch at a time.
//!
//! Events go through in small chunks: first every id becomes an offset, and then every event is
//! added to its day. Each step is a short loop whose cache misses overlap.
//!
//! Whether integer ids are too sparse to be offsets depends on how many events there are in all.
//! So while they look too sparse, events wait in a list. They are added once enough have come, and
//! otherwise the end gives them a map.

mod arrivals;
mod coded;

use self::arrivals::Arrivals;
use super::assigner::Assigner;
use super::growing_days::{GrowingDays, Slot};
use super::kinds::Kinds;
use super::known_ids::add_known;
use super::{LoadOptions, Missing, check_density, doubts};
use crate::activity::{Activity, Day};
use crate::date::Span;
use crate::error::{Result, ensure};
use crate::ids::{Id, IdMap, IdSpace};
use crate::{Date, memory};

const CHUNK: usize = 1024;
/// A thread pays for its start only on about so many ids.
const THREAD_ROWS: usize = 1 << 13;
/// Threads share so many rows at a time.
const SHARED_ROWS: usize = 1 << 16;
/// Ids below this are offsets however few they are: a day of them takes 2 MiB.
const SMALL_IDS: u64 = 1 << 24;
/// The same for the ids of all days together: as Redis values, these would take 1 GiB.
const SMALL_RANGE: u64 = 1 << 33;
/// Larger ids are offsets while there is an event for every so many of them.
const IDS_PER_EVENT: u64 = 64;

/// Builds an [`Activity`] from events that come in batches, in any order and with repeats.
/// Its memory follows the distinct users of each day.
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
    days: GrowingDays,
    waiting: Vec<(Slot, u32)>,
    kinds: Kinds,
    has_unnamed_events: bool,
    /// Rows in all, and those in the range.
    rows: u64,
    events: u64,
    highest: u32,
    threads: usize,
    /// Present while the ids are offsets, but could yet be given a map.
    arrivals: Option<Arrivals>,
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
            days: GrowingDays::default(),
            waiting: Vec::new(),
            kinds: Kinds::default(),
            has_unnamed_events: false,
            rows: 0,
            events: 0,
            highest: 0,
            threads: 1,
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

    /// Lets large batches look their ids up in the map on up to this many threads, which end with
    /// each call. The default is one. The offsets are the same for any number.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = threads;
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
        let events_before = self.events;
        let outcome = self.add_in_slots(uids.into_iter(), dates.into_iter().map(unnamed));
        self.has_unnamed_events |= self.events > events_before;
        outcome
    }

    fn add_in_slots<'i>(
        &mut self,
        uids: impl ExactSizeIterator<Item: Into<Id<'i>>>,
        slots: impl ExactSizeIterator<Item = Slot>,
    ) -> Result<()> {
        let is_shared = self.threads > 1 && uids.len() >= 2 * THREAD_ROWS;
        let mapped_rows = uids.len().min(if is_shared { SHARED_ROWS } else { CHUNK });
        let mut events = self.in_range(uids, slots)?;
        let mut chunk = Vec::with_capacity(CHUNK);
        let (mut uids, mut slots) = (Vec::new(), Vec::new());
        loop {
            chunk.clear();
            uids.clear();
            slots.clear();
            if let IdSpace::Shift(shift) = self.assigner.space {
                let is_open = self.arrivals.is_some();
                for (uid, slot) in events.by_ref().take(CHUNK) {
                    let uid: Id = uid.into();
                    let offset =
                        uid.checked_offset(shift).filter(|_| !is_open || matches!(uid, Id::Int(_)));
                    let Some(offset) = offset else {
                        uids.push(uid);
                        slots.push(slot);
                        break;
                    };
                    chunk.push((slot, offset));
                }
            } else {
                memory::reserve(&mut uids, mapped_rows)?;
                memory::reserve(&mut slots, mapped_rows)?;
                for (uid, slot) in events.by_ref().take(mapped_rows) {
                    uids.push(uid.into());
                    slots.push(slot);
                }
            }
            if chunk.is_empty() && uids.is_empty() {
                return Ok(());
            }
            self.add_offsets(&chunk)?;
            self.add_mapped(&uids, &slots)?;
        }
    }

    /// Adds events whose ids are no plain offsets.
    fn add_mapped(&mut self, uids: &[Id], slots: &[Slot]) -> Result<()> {
        let threads = self.threads.min(uids.len() / THREAD_ROWS);
        let Some(ids) = self.assigner.space.map().filter(|_| threads > 1).cloned() else {
            let mut chunks = uids.chunks(CHUNK).zip(slots.chunks(CHUNK));
            return chunks.try_for_each(|(uids, slots)| self.add_in_order(uids, slots));
        };
        let unknown =
            add_known(&ids, (uids, slots), threads, &mut |known| self.add_offsets(known))?;
        // A map grows in place only while it has no clone.
        drop(ids);
        unknown.chunks(CHUNK).try_for_each(|rows| {
            let (uids, slots): (Vec<_>, Vec<_>) =
                rows.iter().map(|&row| (uids[row], slots[row])).unzip();
            self.add_in_order(&uids, &slots)
        })
    }

    fn add_in_order(&mut self, uids: &[Id], slots: &[Slot]) -> Result<()> {
        let offsets = self.offsets_of(uids.iter().copied())?;
        self.add_offsets(&Vec::from_iter(slots.iter().copied().zip(offsets)))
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
        let mut uids = uids.into_iter();
        let dates = dates.into_iter();
        let names = names.into_iter();
        let lengths = [uids.len(), dates.len(), names.len()];
        ensure!(
            lengths == [lengths[0]; 3],
            Mismatch,
            "the ids, dates and events have {lengths:?} rows"
        );
        let mut rows = dates.zip(names);
        let batch = if self.threads > 1 { SHARED_ROWS } else { 4 * CHUNK };
        let mut slots = memory::with_capacity(batch.min(rows.len()))?;
        while rows.len() > 0 {
            for (date, name) in rows.by_ref().take(batch) {
                slots.push(Slot { date, kind: self.kind_of(name)? });
            }
            self.add_in_slots(uids.by_ref().take(slots.len()), slots.drain(..))?;
        }
        Ok(())
    }

    /// The number that stands for an event's name in [`add_kinds`](Self::add_kinds). From now on
    /// the name has an activity, even if it gets no event.
    ///
    /// # Errors
    /// `Limit` past 1,000 names.
    #[inline]
    pub fn kind_of<'n>(&mut self, name: impl Into<Id<'n>>) -> Result<u32> {
        self.kinds.number_of(&name.into().as_text())
    }

    /// As [`add_named`](Self::add_named), for a caller who can look each name up just once.
    ///
    /// ```
    /// let mut loader = daybits::activity::EventLoader::new(&Default::default())?.with_threads(2);
    /// let (visit, buy) = (loader.kind_of("visit")?, loader.kind_of("buy")?);
    /// loader.add_kinds([7, 8, 7], &["2026-05-01".parse()?; 3], &[visit, visit, buy])?;
    /// assert_eq!(loader.finish_by_event()?[0].0, "buy");
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`add`](Self::add), and `Mismatch` for a number that is not from [`kind_of`](Self::kind_of).
    pub fn add_kinds<'i>(
        &mut self,
        uids: impl IntoIterator<Item: Into<Id<'i>>, IntoIter: ExactSizeIterator>,
        dates: &[Date],
        kinds: &[u32],
    ) -> Result<()> {
        let slots = self.slots_of(dates, Some(kinds))?;
        self.add_in_slots(uids.into_iter(), slots.into_iter())
    }

    fn slots_of(&self, dates: &[Date], kinds: Option<&[u32]>) -> Result<Vec<Slot>> {
        let Some(kinds) = kinds else { return memory::collect(dates.iter().copied().map(unnamed)) };
        let (days, events) = (dates.len(), kinds.len());
        ensure!(days == events, Mismatch, "there are {days} dates but {events} kinds");
        let stray = kinds.iter().copied().max().filter(|&kind| kind as usize >= self.kinds.len());
        ensure!(stray.is_none(), Mismatch, "these kinds are not all from this loader's kind_of");
        memory::collect(dates.iter().zip(kinds).map(|(&date, &kind)| Slot { date, kind }))
    }

    fn in_range<T, U, D>(
        &mut self,
        uids: U,
        slots: D,
    ) -> Result<impl Iterator<Item = (T, Slot)> + use<T, U, D>>
    where
        U: ExactSizeIterator<Item = T>,
        D: ExactSizeIterator<Item = Slot>,
    {
        let (ids, days) = (uids.len(), slots.len());
        ensure!(ids == days, Mismatch, "there are {ids} ids but {days} dates");
        self.rows += ids as u64;
        let bounds = self.bounds;
        Ok(uids.zip(slots).filter(move |event| bounds.contains(event.1.date)))
    }

    /// For ids that are no plain offsets: they take a map, or are refused.
    fn offsets_of<'i>(
        &mut self,
        uids: impl ExactSizeIterator<Item = Id<'i>> + Clone,
    ) -> Result<Vec<u32>> {
        self.start_map()?;
        self.assigner.offsets(uids)
    }

    fn add_offsets(&mut self, events: &[(Slot, u32)]) -> Result<()> {
        let Some(&(Slot { date, .. }, _)) = events.first() else { return Ok(()) };
        let mut span = Span::of(date, 1);
        let mut highest = self.highest;
        for &(Slot { date, .. }, offset) in events {
            span = Span { first: span.first.min(date), last: span.last.max(date) };
            highest = highest.max(offset);
        }
        self.highest = highest;
        self.events += events.len() as u64;
        self.days.cover(span)?;

        if self.are_sparse() {
            memory::reserve(&mut self.waiting, events.len())?;
            self.waiting.extend_from_slice(events);
            return Ok(());
        }
        let waiting = std::mem::take(&mut self.waiting);
        self.set(&waiting)?;
        self.set(events)
    }

    fn are_sparse(&self) -> bool {
        let highest = u64::from(self.highest);
        let days = self.days.span().map_or(0, Span::len) as u64;
        let is_large = highest >= SMALL_IDS || highest * days >= SMALL_RANGE;
        self.arrivals.is_some() && is_large && highest >= IDS_PER_EVENT * self.rows
    }

    fn set(&mut self, events: &[(Slot, u32)]) -> Result<()> {
        if let Some(arrivals) = &mut self.arrivals {
            arrivals.note(events, self.highest)?;
        } else {
            self.assigner.check(self.highest)?;
        }
        self.days.add(events)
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
        self.days.renumber(&mut map)?;
        for events in self.waiting.chunks_mut(CHUNK) {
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
        ensure!(self.kinds.is_empty(), Invalid, "named events end with finish_by_event");
        let span = self.settle()?;
        let days = self.days.finish(1)?.swap_remove(0);
        self.activity_of(days, span)
    }

    /// An activity for each name, sorted by name. All have one range and the same offsets.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn finish_by_event<'a>(mut self) -> Result<Vec<(String, Activity<'a>)>> {
        ensure!(!self.has_unnamed_events, Invalid, "some of these events have no name");
        let span = self.settle()?;
        let names = std::mem::take(&mut self.kinds).in_order();
        let mut days = self.days.finish(names.len())?;
        let activity = |(name, kind): (String, u32)| {
            Ok((name, self.activity_of(std::mem::take(&mut days[kind as usize]), span)?))
        };
        names.into_iter().map(activity).collect()
    }

    /// Decides what the offsets are, and gives the range.
    fn settle(&mut self) -> Result<Span> {
        ensure!(
            self.events > 0 || self.rows == 0 || self.options.missing == Missing::Empty,
            Missing,
            "none of these events is in the range {}",
            self.bounds
        );
        if self.are_sparse() {
            self.start_map()?;
        }
        let found = self.days.span();
        self.assigner.check(self.highest)?;
        self.days.add(&std::mem::take(&mut self.waiting))?;
        let span =
            self.options.range(found.into_iter().flat_map(|span| [span.first, span.last]))?;
        self.days.cover(span).map(|()| span)
    }

    fn activity_of<'a>(&self, days: Vec<Day<'a>>, span: Span) -> Result<Activity<'a>> {
        check_density(days.iter().map(Day::strlen), self.events)?;
        let activity = Activity::new(span, days, self.assigner.space.clone());
        let mut warnings = doubts::stray_dates(&activity, &self.options);
        warnings.extend(doubts::empty_days(&activity, &self.options));
        warnings.extend(doubts::swapped_dates(&activity));
        warnings.extend(doubts::padded_ids(&activity, &self.options));
        warnings.extend(doubts::placeholder_id(&activity, &self.options));
        activity.with_doubts(warnings)
    }
}

fn unnamed(date: Date) -> Slot {
    Slot { date, kind: 0 }
}
