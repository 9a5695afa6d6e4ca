//! A question's terms, drawn in combination, and its users in any id space.

use std::ops::{Range, RangeInclusive};

use daybits::activity::{Activity, LoadOptions, Missing, Period};
use daybits::ids::{self, IdMap, IdSpace};
use daybits::query::{Excuses, GroupedQuery, Query};
use daybits::{Date, Result};
use fastrand::Rng;

use super::model::{Model, Users, some_users};

/// A row's cells, and its `complete` if the table has that column.
pub type Row<Cells> = (Cells, Option<bool>);

/// The same thing as the model holds it, and as the library does.
pub struct Both<Naive, Real> {
    pub naive: Naive,
    pub real: Real,
}

pub type Event = Both<Model, Activity<'static>>;
pub type People = Both<Users, ids::Users<'static>>;

/// A period, cut to the range.
pub struct Stretch {
    pub date: Date,
    pub days: Range<usize>,
    pub is_whole: bool,
}

pub struct Terms {
    /// Three events over the same days. The first is the one that is asked.
    pub events: [Event; 3],
    pub among: Option<People>,
    pub groups: Vec<People>,
    pub known_before: People,
    pub rows: RangeInclusive<usize>,
    pub partial: bool,
    pub period: Period,
    pub excuses: Excuses,
    pub grace: bool,
    threads: usize,
    as_lists: bool,
}

impl Terms {
    pub fn draw(random: &mut Rng) -> Result<Self> {
        let first = Date::new(2027, 11, 25)?.add_days(random.i64(0..70))?;
        let days = if random.bool() { random.usize(1..12) } else { random.usize(12..70) };
        let date = |random: &mut Rng| first.add_days(random.usize(..days) as i64).unwrap();
        let mut excuses = Excuses::default();
        if random.bool() {
            excuses.rest_days = (0..random.usize(..3)).map(|_| date(random).weekday()).collect();
            excuses.frozen = (0..random.usize(..3)).map(|_| date(random)).collect();
            excuses.forgive = random.u32(..3);
        }
        let (a, b) = (random.usize(..days), random.usize(..days));
        let periods = [Period::Day, Period::Week(date(random).weekday()), Period::Month];
        Ok(Self {
            events: [(); 3].map(|()| event(random, first, days).unwrap()),
            among: random.bool().then(|| people(random)).transpose()?,
            groups: (0..random.usize(1..4)).map(|_| people(random)).collect::<Result<_>>()?,
            known_before: people(random)?,
            rows: if random.bool() { a.min(b)..=a.max(b) } else { 0..=days - 1 },
            partial: random.bool(),
            period: periods[random.usize(..3)],
            excuses,
            grace: random.bool(),
            threads: random.usize(1..3),
            as_lists: random.bool(),
        })
    }

    pub fn days(&self) -> usize {
        self.events[0].naive.days.len()
    }

    pub fn date(&self, day: usize) -> Date {
        self.events[0].naive.date(day)
    }

    pub fn query(&self) -> Result<Query<'_, 'static>> {
        let mut query = Query::new(&self.events[0].real)
            .with_rows(self.date(*self.rows.start()), self.date(*self.rows.end()))?
            .with_excuses(&self.excuses)?
            .with_threads(self.threads)
            .forcing_lists(self.as_lists);
        if let Some(among) = &self.among {
            query = query.among(&among.real)?;
        }
        if self.partial {
            query = query.with_partial();
        }
        Ok(if self.grace { query.with_grace() } else { query })
    }

    /// The groups are named by their places.
    pub fn grouped_query(&self) -> Result<GroupedQuery<'_, 'static>> {
        let groups = self.groups.iter().enumerate();
        self.query()?.by(groups.map(|(at, group)| (at.to_string(), group.real.clone())))
    }

    /// Each event, with only the users who count.
    pub fn models(&self, group: Option<&Users>) -> [Model; 3] {
        let among = self.among.as_ref().map(|among| &among.naive);
        self.events.each_ref().map(|event| event.naive.among(among).among(group))
    }

    /// The periods that count, whether or not they have a row.
    pub fn periods(&self) -> Vec<Stretch> {
        let start_of = |day: usize| {
            let starts = |date: &Date| match self.period {
                Period::Day => true,
                Period::Week(first) => date.weekday() == first,
                Period::Month => date.parts().2 == 1,
                _ => unreachable!(),
            };
            (0..).map(|back| self.date(day).add_days(-back).unwrap()).find(starts).unwrap()
        };
        let days = Vec::from_iter(0..self.days());
        let periods = days.chunk_by(|&a, &b| start_of(a) == start_of(b)).map(|days| {
            let days = days[0]..days[0] + days.len();
            let is_edge = |day| start_of(day) == self.date(day);
            let is_whole = is_edge(days.start) && is_edge(days.end);
            Stretch { date: start_of(days.start), days, is_whole }
        });
        periods.filter(|period| period.is_whole || self.partial).collect()
    }

    /// The row of a dated table, unless the terms leave it out.
    pub fn row<Cells>(&self, day: usize, is_whole: bool, cells: Cells) -> Option<Row<Cells>> {
        let is_shown = self.rows.contains(&day) && (is_whole || self.partial);
        is_shown.then_some((cells, self.partial.then_some(is_whole)))
    }

    /// The length of a user's streak on each day up to `today`, by walking.
    pub fn streaks(&self, model: &Model, user: u32, today: usize, grace: bool) -> Vec<u32> {
        let Excuses { rest_days, frozen, forgive, .. } = &self.excuses;
        let (mut length, mut missed, mut lengths) = (0, 0, Vec::new());
        for day in 0..=today {
            let date = self.date(day);
            let is_excused = rest_days.contains(&date.weekday())
                || frozen.contains(&date)
                || grace && day == today;
            if model.days[day].contains(&user) {
                (length, missed) = (length + 1, 0);
            } else if !is_excused {
                missed += 1;
            }
            if missed > *forgive {
                length = 0;
            }
            lengths.push(length);
        }
        lengths
    }
}

fn event(random: &mut Rng, first: Date, days: usize) -> Result<Event> {
    // Only short ranges have high ids, which keeps the tests quick.
    let low_ids = (days >= 12).then(|| Users::from_iter(0..1000));
    let naive = Model::seeded(first, days, random.u64(..)).among(low_ids.as_ref());
    if random.usize(..3) == 0 {
        return Ok(Both { real: naive.activity(), naive });
    }
    let mut events = Vec::new();
    for (day, users) in naive.days.iter().enumerate() {
        events.extend(users.iter().map(|&user| (user, naive.date(day))));
    }
    random.shuffle(&mut events);
    let (shift, ids) = shift_or_map(random);
    let (start, end) = (Some(first), Some(naive.last()));
    let options =
        LoadOptions { start, end, shift, ids, missing: Missing::Empty, ..Default::default() };
    let (uids, dates): (Vec<_>, Vec<_>) = events.into_iter().unzip();
    Ok(Both { naive, real: Activity::from_events(uids, dates, &options)? })
}

/// Sets are drawn from one small pool, so they overlap.
fn people(random: &mut Rng) -> Result<People> {
    let naive = some_users(random.u64(..));
    let mut uids = Vec::from_iter(naive.iter().copied());
    random.shuffle(&mut uids);
    let (shift, ids) = shift_or_map(random);
    Ok(Both { naive, real: ids::Users::from_ids(uids, &IdSpace::new(shift, ids.as_ref())?)? })
}

fn shift_or_map(random: &mut Rng) -> (i64, Option<IdMap>) {
    match random.usize(..3) {
        0 => (0, None),
        1 => (random.i64(1..100), None),
        _ => (0, Some(IdMap::new())),
    }
}
