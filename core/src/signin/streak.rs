//! Runs of signed days, walked a word at a time.

use super::SignIns;
use super::dayset::{DaySet, bit, mask};
use crate::date::Span;
use crate::host::{options, record};
use crate::{Date, Weekday};

options! {
    /// The unsigned days that a streak steps over. By default there are none.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
    pub struct StreakRules {
        /// An unsigned today does not end the streak yet.
        pub grace: bool,
        /// Weekdays that need no sign-in.
        pub rest_days: Vec<Weekday>,
        /// Dates that need no sign-in.
        pub frozen: Vec<Date>,
    }
}

record! {
    /// A run of signed days.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Streak {
        /// How many signed days it has.
        pub length: u32,
        /// The calendar days from `start` to `end`.
        pub span: u32,
        /// Its first signed day.
        pub start: Option<Date>,
        /// Its last signed day.
        pub end: Option<Date>,
        /// Whether it includes today.
        pub signed_today: bool,
        /// Whether it touches an unknown day, and so may be longer.
        pub truncated: bool,
        /// That unknown day.
        pub needs: Option<Date>,
    }
}

impl SignIns {
    /// The current streak: the walk back from `today` to the first day that was missed.
    ///
    /// ```
    /// use daybits::{Date, SignIns, StreakRules};
    ///
    /// let june = |day| Date::new(2026, 6, day).unwrap();
    /// let sign_ins = SignIns::from_dates([7, 8, 9].map(june));
    /// let grace = StreakRules { grace: true, ..StreakRules::default() };
    /// assert_eq!(sign_ins.streak(june(10), &StreakRules::default()).length, 0);
    /// assert_eq!(sign_ins.streak(june(10), &grace).length, 3);
    /// assert_eq!(sign_ins.streak(june(11), &grace).length, 0);
    /// ```
    pub fn streak(&self, today: Date, rules: &StreakRules) -> Streak {
        Walker::new(self, today, rules).back_from(today)
    }

    /// Every run up to `today`, earliest first.
    pub fn runs(&self, today: Date, rules: &StreakRules) -> Vec<Streak> {
        let walker = Walker::new(self, today, rules);
        let mut runs: Vec<Streak> = Vec::new();
        for day in self.signed.within(Span { first: Date::MIN, last: today }) {
            if runs.last().is_none_or(|run| run.end < Some(day)) {
                runs.push(walker.through(day));
            }
        }
        runs
    }

    /// The longest run up to `today`; the latest of equal ones.
    pub fn longest_streak(&self, today: Date, rules: &StreakRules) -> Streak {
        let longest = self.runs(today, rules).into_iter().max_by_key(|run| run.length);
        longest.unwrap_or_else(|| self.streak(today, rules))
    }

    /// The run that holds the signed day `date`.
    pub(crate) fn run_through(&self, date: Date, today: Date, rules: &StreakRules) -> Streak {
        Walker::new(self, today, rules).through(date)
    }
}

pub(super) struct Walker<'a> {
    sign_ins: &'a SignIns,
    today: Date,
    grace: bool,
    /// Rest days repeat every seven words.
    rest: [u64; 7],
    frozen: DaySet,
}

impl<'a> Walker<'a> {
    pub fn new(sign_ins: &'a SignIns, today: Date, rules: &StreakRules) -> Self {
        let mut rest = [0; 7];
        for &weekday in &rules.rest_days {
            for day in (0..64).map(|week| Date(week * 7 + weekday as u32)) {
                rest[day.0 as usize / 64] |= bit(day);
            }
        }
        Self {
            sign_ins,
            today,
            grace: rules.grace,
            rest,
            frozen: rules.frozen.iter().copied().collect(),
        }
    }

    /// The days of a word that end a walk: unknown ones, and missed ones with no excuse.
    fn stops(&self, index: u32) -> u64 {
        let grace = if self.grace { mask(Span::of(self.today, 1), index) } else { 0 };
        let excused = self.rest[index as usize % 7] | self.frozen.word(index) | grace;
        !(self.sign_ins.signed.word(index) | excused & self.sign_ins.known.word(index))
    }

    /// The latest stop on or before `day`.
    fn stop_before(&self, day: Date) -> Option<Date> {
        let mut last = day.0;
        loop {
            // The shift drops later days, and leaves `last` as the lowest bit.
            match self.stops(last / 64) >> (63 - last % 64) {
                0 => last = (last / 64 * 64).checked_sub(1)?,
                stops => return Some(Date(last - stops.trailing_zeros())),
            }
        }
    }

    /// The earliest stop from `day` to today.
    fn stop_after(&self, day: Date) -> Option<Date> {
        let mut first = day.0;
        while first <= self.today.0 {
            match self.stops(first / 64) << (first % 64) {
                0 => first = first / 64 * 64 + 64,
                stops => {
                    return Some(Date(first + stops.leading_zeros()))
                        .filter(|&stop| stop <= self.today);
                }
            }
        }
        None
    }

    /// The run that ends at or just before `day`.
    pub fn back_from(&self, day: Date) -> Streak {
        let stop = self.stop_before(day);
        self.run(stop.map_or(0, |stop| stop.0 + 1), day.0 + 1, [stop, None])
    }

    /// The run on both sides of `day`, which is no stop.
    pub fn through(&self, day: Date) -> Streak {
        let before = self.stop_before(day);
        let after = self.stop_after(day);
        let end = after.map_or(self.today.0 + 1, |stop| stop.0);
        self.run(before.map_or(0, |stop| stop.0 + 1), end, [before, after])
    }

    fn run(&self, first: u32, end: u32, stops: [Option<Date>; 2]) -> Streak {
        let needs = stops.into_iter().flatten().find(|&stop| !self.sign_ins.known.contains(stop));
        let mut run = Streak { needs, truncated: needs.is_some(), ..Streak::default() };
        if first < end {
            let signed = &self.sign_ins.signed;
            let days = Span::of(Date(first), end - first);
            run.length = signed.count(days);
            (run.start, run.end) = (signed.within(days).next(), signed.within(days).next_back());
            run.span = run.start.zip(run.end).map_or(0, |(start, end)| end.0 - start.0 + 1);
            run.signed_today = run.end == Some(self.today);
        }
        run
    }
}
