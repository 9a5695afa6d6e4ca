//! An activity's events, a batch at a time.

use crate::Date;
use crate::activity::Activity;
use crate::bitmap::SharedBitmap;
use crate::error::Result;
use crate::ids::Uids;

const BATCH: usize = 1 << 16;

impl<'a> Activity<'a> {
    /// Who was active when, by date and then by offset. A batch has up to 65,536 users of one date.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7, 8, 7], [1, 1, 2].map(may), &Default::default())?;
    /// let (date, uids) = visits.event_batches().next().unwrap()?;
    /// assert_eq!((date, uids.iter().len()), (may(1), 2));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    pub fn event_batches(&self) -> impl Iterator<Item = Result<(Date, Uids)>> + Send + use<'a> {
        self.event_batches_among(None)
    }

    pub(crate) fn event_batches_among(
        &self,
        among: Option<SharedBitmap<'a>>,
    ) -> impl Iterator<Item = Result<(Date, Uids)>> + Send + use<'a> {
        let activity = self.clone();
        let (mut day, mut next) = (0, 0);
        let mut refusal = self.check_has_days().err();
        std::iter::from_fn(move || {
            if let Some(why) = refusal.take() {
                day = activity.days.len();
                return Some(Err(why));
            }
            while let Some(users) = activity.days.get(day) {
                let mut offsets = Vec::new();
                while let Some(page) = users.page_from(next) {
                    if offsets.len() + page.len() > BATCH {
                        break;
                    }
                    offsets.extend_from_slice(&page);
                    next = page.last().map_or(u64::MAX, |&last| u64::from(last) + 1);
                }
                if offsets.is_empty() {
                    (day, next) = (day + 1, 0);
                    continue;
                }
                offsets.retain(|&at| among.as_ref().is_none_or(|among| among.getbit(at)));
                let date = Date(activity.span.first.0 + day as u32);
                return Some(activity.space.uids(&offsets).map(|uids| (date, uids)));
            }
            None
        })
    }
}
