//! Whether a query reads its days as rows of bits, or as lists of users.
//!
//! Bits cost the same for every offset of every day, and lists cost the same for every event. Each
//! query says what those costs are for it, in nanoseconds as measured on one core with AVX-512.

use crate::activity::Day;
use crate::query::Query;

/// Turning one listed user into a bit, and one byte of bits into a list.
const SETTING_A_BIT: f64 = 1.5;
const LISTING_A_BYTE: f64 = 0.15;
/// So many runs of so many bytes tell how many users plain bits have.
const SAMPLES: usize = 8;
const SAMPLE_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// For one byte of one day, as bits.
    pub byte: f64,
    /// For one event, as lists.
    pub event: f64,
    /// For one pair of a user's events, as lists.
    pub pair: f64,
}

impl Cost {
    pub const fn new(byte: f64, event: f64) -> Self {
        Self { byte, event, pair: 0.0 }
    }
}

impl Query<'_, '_> {
    /// Reads the days as lists of users, or with `false` as rows of bits, whatever that costs. The
    /// answers are the same, so this is only for tests and benchmarks.
    pub fn forcing_lists(mut self, are_forced: bool) -> Self {
        self.terms.control.forces_lists = Some(are_forced);
        self
    }

    /// About how many events these days have, if reading them as lists would be quicker.
    pub(super) fn events_to_list(&self, sources: &[&[Day]], cost: Cost) -> Option<usize> {
        let days = || sources.iter().copied().flatten();
        let size = self.activity.size;
        let as_rows = cost.byte * size as f64 * days().count() as f64;
        let listing = LISTING_A_BYTE
            * days().filter_map(Day::bits).map(|bits| bits.len() as f64).sum::<f64>();
        let forces_lists = self.terms.control.forces_lists;
        if listing >= as_rows && forces_lists.is_none() {
            return None;
        }

        let tiled = days().filter_map(Day::known_count).sum::<u64>() as f64;
        let events = tiled
            + days().filter(|day| day.known_count().is_none()).map(sampled_count).sum::<f64>();
        let pairs = if cost.pair > 0.0 { sampled_pairs(days(), size) } else { 0.0 };
        let as_lists = listing + cost.event * events + cost.pair * pairs;
        let is_quicker = as_lists < as_rows + SETTING_A_BIT * tiled;
        forces_lists.unwrap_or(is_quicker).then_some(events as usize)
    }
}

/// The first byte of each sample, and how many bytes each sampled one stands for.
fn samples(size: usize) -> (impl Iterator<Item = usize>, f64) {
    let step = size.div_ceil(SAMPLES).max(SAMPLE_BYTES);
    ((0..size).step_by(step), (step / SAMPLE_BYTES) as f64)
}

fn sampled_count(day: &Day) -> f64 {
    let (starts, scale) = samples(day.strlen());
    scale * starts.map(|start| day.count_in(start..start + SAMPLE_BYTES)).sum::<u64>() as f64
}

/// A few users who come every day make far more pairs than as many events of different users.
fn sampled_pairs<'d>(days: impl Iterator<Item = &'d Day<'d>> + Clone, size: usize) -> f64 {
    let (starts, scale) = samples(size);
    let pairs_from = |start: usize| {
        let mut events = [0.0; 8 * SAMPLE_BYTES];
        for day in days.clone() {
            for &offset in day.offsets_in(start..start + SAMPLE_BYTES).iter() {
                events[offset as usize - 8 * start] += 1.0;
            }
        }
        events.iter().map(|count| count * count / 2.0).sum::<f64>()
    };
    scale * starts.map(pairs_from).sum::<f64>()
}
