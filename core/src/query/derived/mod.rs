//! The questions whose answer is something to ask about: another activity, or groups for `by`.

mod after;
mod groups;
mod reached;

pub use groups::Groups;

use crate::activity::{Activity, TiledBuilder};
use crate::error::Result;
use crate::memory;
use crate::query::Query;
use crate::query::scan::Scan;
use crate::query::tile::Tile;

/// Adds one tile's users to each of the new days.
type BuildTile<'f> = dyn Fn(Tile, &mut [&mut [u8]], &mut [TiledBuilder]) -> Result<()> + Sync + 'f;

impl<'a> Query<'_, 'a> {
    /// The same range, ids and warnings, with days that are built a tile at a time.
    fn with_new_days(&self, scan: Scan, build: &BuildTile) -> Result<Activity<'a>> {
        let new_days =
            || memory::collect(self.activity.days.iter().map(|_| TiledBuilder::default()));
        let built = scan.for_building_days().run(
            std::iter::repeat(()),
            &new_days,
            &|tile, rows, (), days| build(tile, rows, days),
        )?;
        let mut activity = self.activity.clone();
        activity.days =
            built.into_iter().flatten().map(TiledBuilder::finish).collect::<Result<_>>()?;
        Ok(activity)
    }
}
