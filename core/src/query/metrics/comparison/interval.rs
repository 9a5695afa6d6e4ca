//! The 95% interval of a difference between two rates, by method 10 of Newcombe (1998), "Interval
//! estimation for the difference between independent proportions". It stays sound for small groups
//! and for rates of 0 or 1, where the usual normal interval does not.

use crate::query::table::ratio;

/// So many standard deviations each way hold 95% of a normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// So many users out of so many.
#[derive(Clone, Copy, Default)]
pub(super) struct Share {
    pub part: u64,
    pub whole: u64,
}

/// A value, and the ends of its interval.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Share {
    pub fn rate(self) -> Option<f64> {
        ratio(self.part, self.whole)
    }

    /// This rate less the other. There is none if either has nobody.
    pub fn less(self, other: Self) -> Option<Estimate> {
        let (ours, theirs) = (self.wilson()?, other.wilson()?);
        let value = ours.value - theirs.value;
        Some(Estimate {
            value,
            low: value - length(ours.value - ours.low, theirs.high - theirs.value),
            high: value + length(ours.high - ours.value, theirs.value - theirs.low),
        })
    }

    /// The rate, with Wilson's score interval.
    fn wilson(self) -> Option<Estimate> {
        let (rate, users) = (self.rate()?, self.whole as f64);
        let weight = users + Z * Z;
        let centre = (users * rate + Z * Z / 2.0) / weight;
        let reach = Z * (users * rate * (1.0 - rate) + Z * Z / 4.0).sqrt() / weight;
        Some(Estimate { value: rate, low: centre - reach, high: centre + reach })
    }
}

/// Unlike `hypot`, this gives the same bits on every platform.
fn length(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt()
}
