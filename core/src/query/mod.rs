//! Questions about everyone's days: active users, retention, funnels, streaks and more.
//!
//! An [`Activity`] holds the days. A [`Query`] borrows one, and says whom to count, which dates get
//! rows and which missed days are excused. Most answers are a [`Table`].
//!
//! ```
//! use daybits::Date;
//! use daybits::activity::Activity;
//! use daybits::query::{Query, Window};
//!
//! let may = |day| Date::new(2026, 5, day).unwrap();
//! let visits = Activity::from_events([7, 8, 9, 7], [1, 1, 1, 2].map(may), &Default::default())?;
//!
//! let daily = Query::new(&visits).active(Window::default())?;
//! assert!(daily.rows().map(|row| row.users).eq([3, 1]));
//!
//! let payers = Query::new(&visits).among(&visits.select([7, 8])?)?;
//! assert_eq!(payers.count_any(may(1), may(2))?, 2);
//! # Ok::<(), daybits::Error>(())
//! ```

mod cost;
mod counter;
mod derived;
mod excuses;
mod export;
mod groups;
mod lists;
mod metrics;
mod scan;
mod scope;
mod table;
mod tile;
mod users_in_range;
mod whom;
mod window;

use std::fmt;
use std::sync::Arc;

pub use derived::Groups;
pub use excuses::Excuses;
pub use groups::GroupedQuery;
pub(crate) use groups::{check_count_of_cells, checked_groups};
pub use metrics::{
    Cohort, FunnelOptions, LeaderboardOptions, LifecycleOptions, LifecycleState, RankBy,
    RetentionMode, RetentionOptions, RewardOptions, Streaks, rows,
};
pub use table::{Column, Grouped, Table};
pub use window::Window;

use self::scan::Control;
use self::scope::Scope;
use crate::activity::Activity;
use crate::bitmap::SharedBitmap;
use crate::ids::Users;

/// A question about an [`Activity`]. Set its terms, and then call a metric, or several.
///
/// ```
/// use daybits::Date;
/// use daybits::activity::Activity;
/// use daybits::query::{Query, Window};
///
/// let may = |day| Date::new(2026, 5, day).unwrap();
/// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
/// let query = Query::new(&visits).with_rows(may(2), None)?.with_threads(4).with_interrupt(|| false);
/// assert!(query.active(Window::Rolling(2))?.rows().map(|row| row.users).eq([2]));
/// # Ok::<(), daybits::Error>(())
/// ```
///
/// # Errors
/// Any metric fails with `Limit` if memory runs out, with `Interrupted` once the check given to
/// [`with_interrupt`](Self::with_interrupt) says so, and with `Invalid` if it is finer than the
/// activity's [`period`](Activity::period). Each method lists its other reasons.
#[derive(Clone)]
pub struct Query<'q, 'a> {
    pub(crate) activity: &'q Activity<'a>,
    pub(crate) terms: Terms<'a>,
}

/// All that a query says, apart from its activity.
#[derive(Clone, Default)]
pub(crate) struct Terms<'a> {
    /// Whom results are narrowed to, and the same users at the activity's offsets.
    filter: Option<Users<'a>>,
    pub among: Option<SharedBitmap<'a>>,
    /// Only a [`GroupedQuery`] has any.
    groups: Vec<Users<'a>>,
    pub scope: Scope,
    pub excuses: Excuses,
    grace: bool,
    pub control: Control,
}

impl<'q, 'a> Query<'q, 'a> {
    /// A question about all of the activity's users and days, with no day excused.
    pub fn new(activity: &'q Activity<'a>) -> Self {
        Self { activity, terms: Terms::default() }
    }

    /// Lets long queries use up to this many threads. The default is one.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.terms.control.threads = threads;
        self
    }

    /// Long queries call `should_stop` often, on the calling thread, and fail once it says so.
    pub fn with_interrupt(
        mut self,
        should_stop: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        self.terms.control.should_stop = Some(Arc::new(should_stop));
        self
    }
}

impl fmt::Debug for Query<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<Query of {:?}>", self.activity)
    }
}
