//! A tile, read as a list of users for each day.
//!
//! A query goes through the days in order, and keeps what it knows of each user in an array. The
//! array is as long as the tile, and so stays in the cache. Time then follows the events.

use crate::activity::Day;
use crate::bitmap::Bitmap;
use crate::query::tile::Tile;

impl Tile<'_> {
    /// One value for each user of the tile.
    pub fn for_each_user<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.len * 8]
    }

    /// Visits a day's users in order, by their places in the tile.
    #[inline(always)]
    pub fn visit(&self, day: &Day, mut visit: impl FnMut(usize)) {
        let offsets = day.offsets_in(self.bytes());
        let users = offsets.iter().map(|&offset| offset as usize - self.start * 8);
        match self.narrowed_to() {
            None => users.for_each(&mut visit),
            Some(among) => {
                users.filter(|&user| Bitmap::new(among).getbit(user as u32)).for_each(&mut visit);
            }
        }
    }

    /// Visits each user of some days, once for each day on which they came.
    #[inline(always)]
    pub fn visit_all(&self, days: &[Day], mut visit: impl FnMut(usize)) {
        for day in days {
            self.visit(day, &mut visit);
        }
    }
}
