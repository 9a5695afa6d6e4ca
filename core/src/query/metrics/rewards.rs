//! What a rule of rewards would have paid.

use crate::Date;
use crate::error::{Result, ensure};
use crate::kernel::Prices;
use crate::query::groups::{PerGroup, only};
use crate::query::table::{Question, Shape, counting_table};
use crate::query::{Grouped, GroupedQuery, Query, Table};
use crate::streaks::{PointsEnd, Rules, Target};

const MOST_MILESTONES: usize = 100;

counting_table! {
    kind: "rewards",
    title: "Rewards at {lengths} days, {range}",
    saved_as: "Rewards at {lengths} days, {range}",
    labels: { date: Date },
    counts: { rewards },
    /// The rewards of one day.
    row: Rewards {
        /// The day.
        date: Date,
        /// How many its check-ins would have earned.
        rewards: u64,
    }
}

/// The rewards that [`Query::rewards`] counts. Start from the default, and set at least one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RewardOptions {
    /// A reward comes each time that a streak reaches a multiple of this.
    pub every: Option<u32>,
    /// A reward comes each time that a streak reaches one of these lengths.
    pub milestones: Vec<Target>,
    /// What a streak's first day pays, and its second, and so on. Each day that pays is a reward.
    pub points: Vec<u32>,
    /// What its days pay after the last of those.
    pub points_end: PointsEnd,
}

impl RewardOptions {
    /// Whether any reward has an amount, for [`Query::points`] to add up.
    pub fn has_amounts(&self) -> bool {
        !self.points.is_empty() || self.milestones.iter().any(|milestone| milestone.points > 0)
    }

    fn check(&self) -> Result<()> {
        let Self { every: reward_every, milestones, points, points_end } = self.clone();
        ensure!(
            milestones.len() <= MOST_MILESTONES,
            Limit,
            "give at most {MOST_MILESTONES} milestones"
        );
        let rules = Rules { reward_every, milestones, points, points_end, ..Rules::default() };
        rules.check()?;
        ensure!(
            rules.has_rewards(),
            Invalid,
            "give how often a reward comes, or its milestones, or points"
        );
        Ok(())
    }

    /// Saved tables hold these words, and merge only if they are equal.
    fn wording(&self, milestone: impl Fn(Target) -> String) -> String {
        let every = self.every.map(|length| format!("every {length}"));
        let milestones = Target::in_order(&self.milestones).map(milestone);
        let points = Some(format!("{:?} ({})", self.points, self.points_end.name()));
        let points = points.filter(|_| !self.points.is_empty());
        Vec::from_iter(every.into_iter().chain(milestones).chain(points)).join(" and ")
    }

    pub(super) fn priced_wording(&self) -> String {
        self.wording(|Target { days, points }| format!("{points} on day {days}"))
    }

    /// No run in so many `days` gets further into the table than that.
    fn prices(&self, days: usize) -> Option<Prices<'_>> {
        let points = &self.points[..self.points.len().min(days)];
        let last = points.len().checked_sub(1)?;
        Some(Prices {
            points,
            after_last: if self.points_end == PointsEnd::Hold { last } else { 0 },
        })
    }
}

impl RewardOptions {
    /// How many rewards a run's first day earns, and their points; then its second, and so on.
    /// Each target comes with whether its multiples count too.
    fn paid_at_each_length(&self, targets: &[(Target, bool)], days: usize) -> Vec<[u64; 2]> {
        let rules =
            Rules { points: self.points.clone(), points_end: self.points_end, ..Rules::default() };
        let paid_at = |length: u32| {
            let is_reached = |&&(target, repeats): &&(Target, bool)| {
                length == target.days || repeats && length.is_multiple_of(target.days)
            };
            let daily = rules.points_of_run(length) - rules.points_of_run(length - 1);
            let reached =
                targets.iter().filter(is_reached).map(|(target, _)| u64::from(target.points));
            reached.fold([u64::from(daily > 0), daily], |[count, sum], points| {
                [count + 1, sum + points]
            })
        };
        (1..=days as u32).map(paid_at).collect()
    }
}

impl Query<'_, '_> {
    /// How many rewards daily check-ins would have earned on each date. Runs
    /// are counted from the range's first day.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::{Query, RewardOptions};
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let mut options = RewardOptions::default();
    /// options.every = Some(2);
    /// assert!(Query::new(&visits).rewards(&options)?.rows().map(|row| row.rewards).eq([0, 1]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Invalid` for no reward, `Range` for one at 0 days, and `Limit` past 100 milestones.
    pub fn rewards(&self, options: &RewardOptions) -> Result<Table<Rewards>> {
        self.rewards_tables(options).map(only)
    }

    fn rewards_tables(&self, options: &RewardOptions) -> Result<PerGroup<Table<Rewards>>> {
        let question =
            self.rewards_question(&SHAPE, options.wording(|milestone| milestone.days.to_string()));
        let span = self.activity.span;
        let table = |totals: Vec<u64>| {
            let rows = span.days().zip(totals).map(|(date, rewards)| Cells { date, rewards });
            Table::new(question.clone(), rows)?.scoped(self, std::iter::repeat_n(true, span.len()))
        };
        self.reward_totals(options)?.into_iter().map(table).collect()
    }

    pub(super) fn rewards_question(&self, shape: &'static Shape, wording: String) -> Question {
        let question =
            Question::new(shape).with("lengths", wording).with("range", self.activity.span);
        question.qualified(&self.terms.excuses)
    }

    /// How many rewards each day has, and then how many points each has.
    pub(super) fn reward_totals(&self, options: &RewardOptions) -> Result<PerGroup<Vec<u64>>> {
        options.check()?;
        let runs = self.run_days(self.activity.end(), false)?;
        let days = runs.days.len();
        let every = options.every.map(|length| (Target::from(length), true));
        let milestones = Target::in_order(&options.milestones).map(|target| (target, false));
        let targets = every.into_iter().chain(milestones);
        let targets = Vec::from_iter(targets.filter(|(target, _)| target.days as usize <= days));

        let scan = runs.choose(self.scan(runs.scratch_rows()));
        let by_length =
            if scan.is_listed { options.paid_at_each_length(&targets, days) } else { Vec::new() };
        scan.sum(2 * days, &|tile, rows, totals| {
            let (rewards, points) = totals.split_at_mut(days);
            if tile.is_listed {
                runs.walk(tile, |day, _, length| {
                    let [count, amount] = by_length[usize::from(length) - 1];
                    rewards[day] += count;
                    points[day] += amount;
                });
                return;
            }
            runs.read(tile, rows, |active, keeps| {
                for &(target, repeats) in &targets {
                    let mut reaching = vec![0; days];
                    tile.kernel.count_reaching(active, keeps, target.days, repeats, &mut reaching);
                    for (day, users) in reaching.into_iter().enumerate() {
                        rewards[day] += users;
                        points[day] += users * u64::from(target.points);
                    }
                }
                if let Some(prices) = options.prices(days) {
                    tile.kernel.price_runs(active, keeps, prices, rewards, points);
                }
            });
        })
    }
}

impl GroupedQuery<'_, '_> {
    /// [`Query::rewards`] for each group.
    ///
    /// # Errors
    /// As that, and `Limit` past 30 million counts.
    pub fn rewards(&self, options: &RewardOptions) -> Result<Grouped<Rewards>> {
        self.query.rewards_tables(options).map(|tables| self.named(tables))
    }
}
