//! The options of each question about an activity. Each reader has its question's name, and gives
//! the question's own options with its [`Scope`].

mod cohorts;
mod derived;
mod funnels;
mod scope;

use daybits::Result;
use daybits::query::{
    LeaderboardOptions, LifecycleState, RankBy, RetentionMode, RewardOptions, Window,
};

pub use self::cohorts::{Lifecycle, Retention};
pub use self::derived::{after, extend, groups, reached};
pub use self::funnels::{funnel, funnel_days, funnel_users, steps};
pub use self::scope::Scope;
use self::scope::Takes::{self, Excuses, Grace, Groups, Partial, Rows};
use crate::streaks::{PointsTable, Targets};
use crate::to_data::words;
use crate::{ActivityValue, HostActivity, Options};

words!(LifecycleState, RankBy, RetentionMode);

/// What a table takes if its rows are dates or cohorts.
const DATED: &[Takes] = &[Groups, Rows, Partial];

/// For the questions that take only `where`.
pub fn filter<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<Scope, V::Error> {
    Scope::read(asked, options, &[])
}

/// For `stickiness` too.
pub fn active<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Option<Window>, Scope), V::Error> {
    let window = Window::given(options.option("window")?, cohorts::period(options)?)?;
    Ok((window, Scope::read(asked, options, DATED)?))
}

pub fn retention<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Retention, Scope), V::Error> {
    let mut retention = Retention::read(asked, options)?;
    options.set("brackets", &mut retention.brackets)?;
    options.set("max_age", &mut retention.plain.max_age)?;
    Ok((retention, Scope::read(asked, options, DATED)?))
}

pub fn retention_users<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Retention, Scope), V::Error> {
    Ok((Retention::read(asked, options)?, Scope::read(asked, options, &[Partial])?))
}

pub fn lifecycle<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Lifecycle, Scope), V::Error> {
    Ok((Lifecycle::read(asked, options)?, Scope::read(asked, options, DATED)?))
}

pub fn lifecycle_users<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(Lifecycle, Scope), V::Error> {
    Ok((Lifecycle::read(asked, options)?, Scope::read(asked, options, &[Partial])?))
}

pub fn days_active<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<Scope, V::Error> {
    Scope::read(asked, options, &[Groups])
}

pub fn streak_histogram<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<Scope, V::Error> {
    Scope::read(asked, options, &[Grace, Groups, Excuses])
}

/// For `users` too.
pub fn streaks<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<Scope, V::Error> {
    Scope::read(asked, options, &[Grace, Excuses])
}

pub fn leaderboard<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(LeaderboardOptions, Scope), V::Error> {
    let mut board = LeaderboardOptions::default();
    options.set("top", &mut board.top)?;
    options.set("by", &mut board.by)?;
    Ok((board, streaks(asked, options)?))
}

pub fn rewards<V: ActivityValue>(
    asked: &HostActivity,
    options: &mut Options<V>,
) -> Result<(RewardOptions, Scope), V::Error> {
    let mut rewards = RewardOptions::default();
    options.set("reward_every", &mut rewards.every)?;
    rewards.milestones = options.option_or("milestones", Targets::default())?.0;
    rewards.points = options.option_or("points", PointsTable::default())?.0;
    options.set("points_end", &mut rewards.points_end)?;
    Ok((rewards, Scope::read(asked, options, &[Groups, Rows, Excuses])?))
}
