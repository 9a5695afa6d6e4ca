use super::{CalendarOptions, NextReward};
use crate::date::Span;
use crate::host::record;
use crate::words::word_enum;
use crate::{Date, Month, Result, SignIns, Streak, StreakRules};

word_enum! {
    /// What a calendar shows for a day.
    pub enum DayState("state") {
        /// Signed on the day.
        Signed = "signed",
        /// Signed later.
        MadeUp = "made_up",
        /// Unsigned for good.
        Missed = "missed",
        /// Unsigned, and the rules allow a make-up.
        CanMakeUp = "can_make_up",
        /// An unsigned rest day.
        Rest = "rest",
        /// An unsigned frozen day.
        Frozen = "frozen",
        /// Today, not yet signed.
        Today = "today",
        /// After today.
        Future = "future",
        /// Its key was not given.
        Unknown = "unknown",
    }
}

record! {
    /// One day of a grid.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Cell {
        /// The day.
        pub date: Date,
        /// What to show for it.
        pub state: DayState,
        /// Whether it is today, signed or not.
        pub today: bool,
        /// Whether it is between the current streak's first and last days.
        pub in_streak: bool,
        /// Whether the next reward comes on it.
        pub next_reward: bool,
    }
}

record! {
    /// A month or a year, laid out in weeks.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Grid {
        /// `None` pads the first and last weeks.
        pub weeks: Vec<[Option<Cell>; 7]>,
        /// How many of its days are signed or made up.
        pub signed: u32,
        /// The current streak.
        pub streak: Streak,
        /// Absent with no reward ahead, or while the streak is truncated.
        pub next_reward: Option<NextReward>,
    }
}

impl SignIns {
    /// A month's calendar as plain data.
    ///
    /// ```
    /// use daybits::{CalendarOptions, SignIns};
    ///
    /// let (march, today) = ("2026-03".parse()?, "2026-03-10".parse()?);
    /// let grid = SignIns::from_dates([today]).month_grid(march, today, &CalendarOptions::default())?;
    /// assert_eq!((grid.weeks.len(), grid.weeks[0].iter().flatten().count()), (6, 1));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` or `Range` for options that make no sense.
    pub fn month_grid(&self, month: Month, today: Date, options: &CalendarOptions) -> Result<Grid> {
        self.grid(month.span(), today, options)
    }

    /// A year's calendar as plain data.
    ///
    /// # Errors
    /// `Invalid` or `Range` for options that make no sense.
    pub fn year_grid(&self, year: i32, today: Date, options: &CalendarOptions) -> Result<Grid> {
        self.grid(Date::new(year, 1, 1)?.year_span(), today, options)
    }

    fn grid(&self, span: Span, today: Date, options: &CalendarOptions) -> Result<Grid> {
        options.check()?;
        let streak = self.streak(today, &options.rules);
        // Whatever the rules show for an unsigned today, signing it carries on yesterday's run.
        let alive = self.streak(today, &StreakRules { grace: true, ..options.rules.clone() });
        let next_reward = options.next_reward(&alive, today);
        let blanks = span.first.day_of_week(options.week_start) as usize;
        let mut weeks = vec![[None; 7]; (blanks + span.len()).div_ceil(7)];
        for (cell, date) in weeks.as_flattened_mut()[blanks..].iter_mut().zip(span.days()) {
            *cell = Some(Cell {
                date,
                state: self.state(date, today, options),
                today: date == today,
                in_streak: streak.start <= Some(date) && Some(date) <= streak.end,
                next_reward: next_reward.is_some_and(|reward| reward.date == date),
            });
        }
        let so_far = span.overlap(Span { first: Date::MIN, last: today });
        Ok(Grid {
            weeks,
            signed: so_far.map_or(0, |days| self.count_known(days)),
            streak,
            next_reward,
        })
    }

    fn state(&self, date: Date, today: Date, options: &CalendarOptions) -> DayState {
        let is_marked = || options.made_up.as_ref().and_then(|marks| marks.get(date)) == Some(true);
        match self.get(date) {
            _ if date > today => DayState::Future,
            None => DayState::Unknown,
            Some(true) if is_marked() => DayState::MadeUp,
            Some(true) => DayState::Signed,
            _ if date == today => DayState::Today,
            _ if options.rules.frozen.contains(&date) => DayState::Frozen,
            _ if options.is_rest_day(date) => DayState::Rest,
            _ if options.makeup_refusal(date, today).is_none() => DayState::CanMakeUp,
            _ => DayState::Missed,
        }
    }
}
