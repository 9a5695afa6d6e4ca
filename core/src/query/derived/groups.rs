//! From users' labels to a few groups.

use std::cmp::Reverse;

use crate::bitmap::{BitOp, Bitmap, SharedBitmap, bitop, mask};
use crate::error::{Result, ensure};
use crate::ids::{Labels, Users};
use crate::memory;
use crate::query::Query;
use crate::query::groups::MOST_GROUPS;

const DEFAULT_TOP: usize = 8;
const OTHER: &str = "other";
const UNKNOWN: &str = "unknown";

/// Named sets of users, in order, for [`Query::by`]. [`Query::groups`] makes them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Groups {
    /// Each group's name and users. None is empty, and no user is in two.
    pub groups: Vec<(String, Users<'static>)>,
    /// Show it: the activity knows none of the labelled users, whose ids may be in another form.
    pub warning: Option<String>,
}

impl IntoIterator for Groups {
    type Item = (String, Users<'static>);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.groups.into_iter()
    }
}

/// The users of one label.
#[derive(Clone, Copy, Default)]
struct Tally {
    active: u64,
    /// How many bytes their bitmap takes.
    size: usize,
}

impl Query<'_, '_> {
    /// A group for each of the `top` labels with the most active users, which is 8 for `None`.
    /// Ties go by the label's text. Then come `other`, for all the other labels, and `unknown`,
    /// for active users who have none. A group of nobody is left out.
    ///
    /// A label's group also has its users who were never active, as a cohort may have them.
    /// A label that is itself `other` or `unknown` is named `other (label)` or `unknown (label)`.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::ids::Labels;
    /// use daybits::query::Query;
    ///
    /// let day = Date::new(2026, 5, 1)?;
    /// let visits = Activity::from_events([6, 7, 8, 9], [day; 4], &Default::default())?;
    /// let mut labels = Labels::new(visits.space());
    /// labels.add([6, 7, 8], ["ios", "web", "web"])?;
    /// let groups = Query::new(&visits).groups(&labels, 1)?;
    /// assert!(groups.into_iter().map(|(name, _)| name).eq(["web", "other", "unknown"]));
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` unless `top` is from 1 to 998.
    pub fn groups(&self, labels: &Labels, top: impl Into<Option<usize>>) -> Result<Groups> {
        let (top, most) = (top.into().unwrap_or(DEFAULT_TOP), MOST_GROUPS - 2);
        ensure!((1..=most).contains(&top), Range, "top is from 1 to {most}, not {top}");
        let active = self.users_any(self.activity.start(), self.activity.end())?;
        let among = self.terms.filter.as_ref().map(|users| labels.offsets_of(users)).transpose()?;

        let tallies = tally(labels, among.as_ref(), &labels.offsets_of(&active)?)?;
        let mut ranked =
            memory::collect(labels.names().filter(|&(_, code)| tallies[code].size > 0))?;
        ranked.sort_unstable_by_key(|&(name, code)| (Reverse(tallies[code].active), name));

        let mut names =
            Vec::from_iter(ranked.iter().take(top).map(|&(name, _)| shown(name, labels)));
        if ranked.len() > top {
            names.push(OTHER.into());
        }
        let mut group_of_code = memory::zeroed::<usize>(tallies.len())?;
        let mut sizes = vec![0; names.len()];
        for (rank, &(_, code)) in ranked.iter().enumerate() {
            let group = rank.min(top);
            group_of_code[code] = group;
            sizes[group] = tallies[code].size.max(sizes[group]);
        }
        let mut bitmaps =
            sizes.into_iter().map(memory::zeroed).collect::<Result<Vec<Vec<u8>>>>()?;
        labels.visit(among.as_ref(), |offset, code| {
            bitmaps[group_of_code[code]][offset as usize / 8] |= mask(offset);
        });

        let users = bitmaps.into_iter().map(|bytes| Users::from_offsets(bytes, labels.space()));
        let mut groups = Vec::from_iter(names.into_iter().zip(users));
        let has_active = tallies.iter().any(|tally| tally.active > 0);
        let warning = if has_active { None } else { self.warning_about_strangers(&groups)? };
        let unknown = Users::from_offsets(without(&active, &groups)?, active.space());
        if !unknown.is_empty() {
            groups.push((UNKNOWN.into(), unknown));
        }
        Ok(Groups { groups, warning })
    }

    fn warning_about_strangers(&self, groups: &[(String, Users)]) -> Result<Option<String>> {
        if groups.is_empty() {
            return Ok(None);
        }
        let labelled = Vec::from_iter(groups.iter().map(|(_, users)| users.clone()));
        self.activity.warning_about(&Users::combine(BitOp::Or, &labelled)?)
    }
}

/// A tally for each label's code.
fn tally(
    labels: &Labels,
    among: Option<&SharedBitmap>,
    active: &SharedBitmap,
) -> Result<Vec<Tally>> {
    let mut tallies = memory::collect(labels.names().map(|_| Tally::default()))?;
    let active = Bitmap::new(active.as_bytes());
    labels.visit(among, |offset, code| {
        tallies[code].active += u64::from(active.getbit(offset));
        tallies[code].size = offset as usize / 8 + 1;
    });
    Ok(tallies)
}

/// A name that is neither one of ours nor another label's.
fn shown(label: &str, labels: &Labels) -> String {
    let mut name = label.to_owned();
    if [OTHER, UNKNOWN].contains(&label) {
        while labels.has_name(&name) {
            name += " (label)";
        }
    }
    name
}

/// The offsets of those of these users who are in no group.
fn without(users: &Users, groups: &[(String, Users)]) -> Result<Bitmap> {
    let mut sources = vec![users.offsets().clone()];
    for (_, group) in groups {
        sources.push(group.offsets_in(users.space(), users.offsets().strlen())?);
    }
    bitop(if groups.is_empty() { BitOp::Or } else { BitOp::Diff }, &sources)
}
