use super::CalendarOptions;
use crate::date::Span;
use crate::error::{Result, ensure, error};
use crate::host::record;
use crate::words::word_enum;
use crate::{Date, Id, KeyPattern, SignIns, Slot, Streak};

word_enum! {
    /// Why a check-in does not count.
    pub enum Refusal("reason") {
        /// The day is signed already.
        AlreadySigned = "already_signed",
        /// The day is after today.
        Future = "future",
        /// The day is further back than a make-up may go.
        TooOld = "too_old",
        /// The day is a past rest day or frozen day, which needs no make-up.
        Excused = "excused",
        /// The make-ups of the day's month are used up.
        Quota = "quota",
        /// The rewards depend on the unknown day in [`CheckIn::needs`].
        Unknown = "unknown",
    }
}

record! {
    /// A bit to SETBIT.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct Write {
        /// The day that it stands for.
        pub date: Date,
        /// The month, as `2026-05`, until [`CheckIn::in_keys`] names the key.
        pub key: String,
        /// The bit within it.
        pub offset: u32,
        /// Whether this is a make-up's mark and not the sign-in itself.
        pub mark: bool,
    }
}

record! {
    /// The decision on a check-in.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
    #[non_exhaustive]
    pub struct CheckIn {
        /// Whether it counts.
        pub accepted: bool,
        /// Why not.
        pub reason: Option<Refusal>,
        /// The day to load before asking again.
        pub needs: Option<Date>,
        /// The bits to set; none if refused.
        pub writes: Vec<Write>,
        /// The current streak once they are set.
        pub streak: Streak,
        /// The streak length of each reward that it earns.
        pub rewards: Vec<u32>,
    }
}

impl SignIns {
    /// Decides a check-in for `date`, which is today or a make-up. Nothing is changed.
    ///
    /// ```
    /// use daybits::{CalendarOptions, Date, SignIns};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let options = CalendarOptions { makeup_days: 7, reward_every: Some(7), ..Default::default() };
    /// let two_runs = SignIns::from_dates([1, 2, 3, 4, 6, 7, 8, 9].map(may));
    /// let decision = two_runs.check_in(may(5), may(9), &options)?;
    /// assert_eq!((decision.streak.length, decision.rewards), (9, vec![7]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` or `Range` for options that make no sense. `Missing` if a quota needs `made_up`
    /// days that were not given. A refusal is no error.
    pub fn check_in(&self, date: Date, today: Date, options: &CalendarOptions) -> Result<CheckIn> {
        options.check()?;
        let refuse = |reason, needs| {
            let streak = self.streak(today, &options.rules);
            Ok(CheckIn {
                accepted: false,
                reason: Some(reason),
                needs,
                writes: Vec::new(),
                streak,
                rewards: Vec::new(),
            })
        };
        if let Some(reason) = self.refusal(date, today, options)? {
            return refuse(reason, (reason == Refusal::Unknown).then_some(date));
        }
        let mut after = self.clone();
        after.add_day(date, true);
        let run = after.run_through(date, today, &options.rules);
        if run.truncated {
            return refuse(Refusal::Unknown, run.needs);
        }
        let left = self.count_known(Span { first: run.start.unwrap_or(date), last: date });
        let write = |mark| Write {
            date,
            key: date.month().to_string(),
            offset: u32::from(date.parts().2) - 1,
            mark,
        };
        let writes =
            if date < today { vec![write(false), write(true)] } else { vec![write(false)] };
        let streak = after.streak(today, &options.rules);
        let rewards = options.rewards(left, run.length - 1 - left);
        Ok(CheckIn { accepted: true, reason: None, needs: None, writes, streak, rewards })
    }

    fn refusal(
        &self,
        date: Date,
        today: Date,
        options: &CalendarOptions,
    ) -> Result<Option<Refusal>> {
        let makeup_refusal = (date < today).then(|| options.makeup_refusal(date, today)).flatten();
        Ok(match self.get(date) {
            _ if date > today => Some(Refusal::Future),
            Some(true) => Some(Refusal::AlreadySigned),
            _ if makeup_refusal.is_some() => makeup_refusal,
            None => Some(Refusal::Unknown),
            _ if date < today && options.makeups_per_month.is_some() => {
                let month = date.month();
                let marks = options
                    .made_up
                    .as_ref()
                    .map(|marks| marks.count(month.first_day(), month.last_day().min(today)));
                ensure!(
                    matches!(marks, Some(Ok(_))),
                    Missing,
                    "the quota depends on the days made up in {month}: give them, even if Redis has no value"
                );
                None
            }
            _ => None,
        })
    }
}

impl CheckIn {
    /// Points the writes at a user's keys. A make-up needs `makeup_keys` for its mark.
    ///
    /// # Errors
    /// `Invalid` for a make-up with no `makeup_keys` of their own, and as [`KeyPattern::locate`].
    pub fn in_keys<'a>(
        mut self,
        keys: &KeyPattern,
        makeup_keys: Option<&KeyPattern>,
        uid: impl Into<Id<'a>>,
    ) -> Result<Self> {
        let uid = uid.into();
        let makeup_keys = makeup_keys.filter(|&marks| marks != keys);
        for write in &mut self.writes {
            let keys = if write.mark { makeup_keys } else { Some(keys) };
            let keys = keys.ok_or_else(|| {
                error!(
                    Invalid,
                    "a make-up also writes a mark: give the make-up keys, a pattern of their own"
                )
            })?;
            Slot { key: write.key, offset: write.offset } = keys.locate(write.date, uid)?;
        }
        Ok(self)
    }
}
