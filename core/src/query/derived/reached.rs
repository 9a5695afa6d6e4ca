//! The days on which streaks became a given length.

use crate::activity::{Activity, TiledBuilder};
use crate::error::{Result, ensure};
use crate::kernel::MOST_PLANES;
use crate::query::Query;
use crate::query::excuses::RunDays;
use crate::query::tile::Tile;

impl<'a> Query<'_, 'a> {
    /// An activity of the days on which each user's streak became this long, under the query's
    /// [excuses](Self::with_excuses). A user has one such day for each run that got so far.
    ///
    /// Runs are counted from the first day, so one that began before the range gets there late.
    ///
    /// ```
    /// use daybits::Date;
    /// use daybits::activity::Activity;
    /// use daybits::query::Query;
    ///
    /// let may = |day| Date::new(2026, 5, day).unwrap();
    /// let visits = Activity::from_events([7; 5], [1, 2, 3, 5, 6].map(may), &Default::default())?;
    /// let second_days = Query::new(&visits).reached(2)?;
    /// assert_eq!(Query::new(&second_days).to_events()?.1, [may(2), may(6)]);
    /// # Ok::<(), daybits::Error>(())
    /// ```
    ///
    /// # Errors
    /// `Range` for a length of 0, or of more days than the activity has.
    pub fn reached(&self, length: u32) -> Result<Activity<'a>> {
        let runs = self.run_days(self.activity.end(), false)?;
        let (range, days) = (self.activity.span, runs.days.len());
        ensure!(
            (1..=days).contains(&(length as usize)),
            Range,
            "a streak within {range} has a length from 1 to {days}, not {length}"
        );
        let scan = runs.choose(self.scan(1 + runs.scratch_rows()));
        self.with_new_days(scan, &|tile, rows, reached| match tile.is_listed {
            true => find_listed(&runs, length, tile, reached),
            false => find_bits(&runs, length, tile, rows, reached),
        })
    }
}

fn find_bits(
    runs: &RunDays,
    length: u32,
    tile: Tile,
    rows: &mut [&mut [u8]],
    reached: &mut [TiledBuilder],
) -> Result<()> {
    let [found, scratch @ ..] = rows else { return Ok(()) };
    let mut counters = vec![0; MOST_PLANES * tile.len];
    runs.read(tile, scratch, |active, keeps| {
        for ((&active, &keeps), day) in active.iter().zip(keeps).zip(reached) {
            tile.kernel.mark_reaching([active, keeps], length, &mut counters, found);
            day.add_bytes(tile.start, found)?;
        }
        Ok(())
    })
}

fn find_listed(
    runs: &RunDays,
    length: u32,
    tile: Tile,
    reached: &mut [TiledBuilder],
) -> Result<()> {
    let mut found = vec![Vec::new(); reached.len()];
    runs.walk(tile, |day, user, length_now| {
        if u32::from(length_now) == length {
            found[day].push((tile.start * 8 + user) as u32);
        }
    });
    reached.iter_mut().zip(found).try_for_each(|(day, offsets)| day.add_offsets(&offsets))
}
