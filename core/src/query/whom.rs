//! Whom a query counts.

use crate::activity::{Activity, Day};
use crate::bitmap::BitOp;
use crate::error::Result;
use crate::ids::Users;
use crate::query::Query;

impl<'a> Query<'_, 'a> {
    /// Narrows every result to these users, whichever activity they come from. A second call
    /// narrows it further. Python and JavaScript spell it `where`.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let query = Query::new(&visits).among(&visits.select([8, 9])?)?;
    /// assert_eq!(query.count_any(may(1), may(2))?, 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Limit` if a bit past offset 2³² − 1 is set, or memory runs out.
    pub fn among(mut self, users: &Users<'a>) -> Result<Self> {
        users.check_offsets()?;
        let filter = match self.terms.filter {
            Some(earlier) => Users::combine(BitOp::And, &[earlier, users.clone()])?,
            None => users.clone(),
        };
        self.terms.among = Some(self.activity.offsets_of(&filter)?);
        self.terms.filter = Some(filter);
        Ok(self)
    }

    /// An activity with only this query's users, to save or to combine with another.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let only_ada = Query::new(&visits).among(&visits.select([7])?)?.to_activity()?;
    /// assert_eq!(Query::new(&only_ada).count_any(may(1), may(2))?, 1);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// Only as [any query](Query#errors) can fail.
    pub fn to_activity(&self) -> Result<Activity<'a>> {
        let mut activity = self.activity.clone();
        if let Some(among) = &self.terms.among {
            let days = self.activity.days.iter().map(|day| day.narrowed(among.as_bytes()));
            activity.days = days.collect::<Result<_>>()?;
        }
        Ok(activity)
    }

    /// The same question, put to the users of another activity.
    pub(super) fn put_to<'o>(&self, activity: &'o Activity<'a>) -> Result<Query<'o, 'a>> {
        let mut terms = self.terms.clone();
        if !std::ptr::eq(activity, self.activity) {
            terms.among =
                terms.filter.as_ref().map(|users| activity.offsets_of(users)).transpose()?;
        }
        Ok(Query { activity, terms })
    }

    /// The activity's offsets for the users who were seen before its range.
    pub(super) fn known_offsets(&self, users: Option<&Users<'a>>) -> Result<Day<'a>> {
        users.map_or(Ok(Day::Empty), |users| self.activity.offsets_of(users).map(Day::from))
    }
}
