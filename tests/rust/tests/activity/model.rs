//! A population as plain sets.

use std::collections::BTreeSet;
use std::ops::Range;

use daybits::Date;
use daybits::activity::{Activity, LoadOptions, Period};
use daybits::ids::{self, IdSpace};
use daybits::query::Query;
use proptest::prelude::*;

pub type Users = BTreeSet<u32>;

#[derive(Clone, Debug)]
pub struct Model {
    pub first: Date,
    pub days: Vec<Users>,
    /// It chooses the form of each day.
    pub forms: u64,
}

/// Ids in clumps, so that days differ in length and users fall on both sides of a tile's edge.
fn user(random: &mut fastrand::Rng, reach: usize) -> u32 {
    [0, 500, 32_760, 262_130, 524_280][random.usize(..=reach)] + random.u32(..20)
}

pub fn some_users(seed: u64) -> Users {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..random.usize(..150)).map(|_| user(&mut random, 4)).collect()
}

impl Model {
    pub fn seeded(first: Date, days: usize, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let reach = random.usize(..5);
        let mut habits: Vec<_> = (0..random.usize(..60))
            .map(|_| (user(&mut random, reach), [0.03, 0.4, 0.9, 1.0][random.usize(..4)]))
            .collect();
        // About as many as turn a tile of a day from a list into bits, in one tile or in two.
        if days < 8 && random.bool() {
            let (start, tiles) = [(0, 1), (65_536, 1), (196_608, 2)][random.usize(..3)];
            habits.extend((0..tiles * 1138).map(|user| (start + user * 57, 0.9)));
        }
        let mut day =
            |_| habits.iter().filter(|habit| random.f64() < habit.1).map(|habit| habit.0).collect();
        Self { first, days: (0..days).map(&mut day).collect(), forms: seed }
    }

    pub fn date(&self, day: usize) -> Date {
        self.first.add_days(day as i64).unwrap()
    }

    pub fn last(&self) -> Date {
        self.date(self.days.len() - 1)
    }

    /// Its days are all given as bits, or all built from events, or a mixture; and may be reloaded.
    pub fn activity(&self) -> Activity<'static> {
        let mut random = fastrand::Rng::with_seed(self.forms);
        let share_of_bits = [0.0, 0.5, 1.0][random.usize(..3)];
        let days = (0..self.days.len()).map(|day| self.one_day(day, random.f64() < share_of_bits));
        let activity = days.reduce(|earlier, later| earlier.extend(&later).unwrap()).unwrap();
        if random.bool() { Activity::load(&activity.save().unwrap()).unwrap() } else { activity }
    }

    fn one_day(&self, day: usize, as_bits: bool) -> Activity<'static> {
        let (date, users) = (self.date(day), &self.days[day]);
        let options = LoadOptions { start: Some(date), end: Some(date), ..Default::default() };
        match as_bits {
            true => Activity::from_days([(date, Some(bytes(users)))], &options),
            false => Activity::from_events(users.iter().rev(), vec![date; users.len()], &options),
        }
        .unwrap()
    }

    pub fn among(&self, users: Option<&Users>) -> Self {
        let narrow = |day: &Users| users.map_or(day.clone(), |users| day & users);
        Self { days: self.days.iter().map(narrow).collect(), ..*self }
    }

    pub fn any(&self, days: Range<usize>) -> Users {
        self.days[days].iter().flatten().copied().collect()
    }

    pub fn every(&self, days: Range<usize>) -> Users {
        self.days[days.clone()].iter().fold(self.any(days), |all, day| &all & day)
    }

    /// The periods that are wholly in range.
    pub fn periods(&self, period: Period) -> Vec<Range<usize>> {
        let starts = |&day: &usize| match period {
            Period::Day => true,
            Period::Week(first) => self.date(day).weekday() == first,
            Period::Month => self.date(day).parts().2 == 1,
            _ => unreachable!(),
        };
        let edges: Vec<_> = (0..=self.days.len()).filter(starts).collect();
        edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Current, longest and truncated, by walking.
    pub fn streak(&self, user: u32, today: usize, grace: bool) -> (u16, u16, bool) {
        let mut days: Vec<bool> =
            self.days[..=today].iter().map(|day| day.contains(&user)).collect();
        days.pop_if(|active| grace && !*active);
        let runs: Vec<u16> = days.split(|active| !active).map(|run| run.len() as u16).collect();
        (runs[runs.len() - 1], *runs.iter().max().unwrap(), runs.len() == 1)
    }
}

pub fn bytes(users: &Users) -> Vec<u8> {
    let mut bytes = vec![0; users.last().map_or(0, |last| *last as usize / 8 + 1)];
    users.iter().for_each(|user| bytes[*user as usize / 8] |= 0x80 >> (user % 8));
    bytes
}

pub fn model() -> impl Strategy<Value = Model> {
    (0..70i64, prop_oneof![1..12usize, 1..100usize], any::<u64>()).prop_map(
        |(start, days, seed)| {
            Model::seeded(Date::new(2027, 11, 25).unwrap().add_days(start).unwrap(), days, seed)
        },
    )
}

pub fn identified(users: &Users) -> ids::Users<'static> {
    ids::Users::from_offsets(bytes(users), &IdSpace::Shift(0))
}

/// An activity, with whom to count in it, on how many threads, and whether as lists or as bits.
#[derive(Clone, Debug)]
pub struct Population {
    whole: Activity<'static>,
    among: Option<Users>,
    threads: usize,
    as_lists: bool,
}

impl Population {
    pub fn query(&self) -> Query<'_, 'static> {
        let query = Query::new(&self.whole).with_threads(self.threads).forcing_lists(self.as_lists);
        match &self.among {
            Some(users) => query.among(&identified(users)).unwrap(),
            None => query,
        }
    }
}

/// An activity, perhaps narrowed and on two threads; the model of what is left; and the narrowing.
pub fn population() -> impl Strategy<Value = (Population, Model, Option<Users>)> {
    (model(), any::<Option<u64>>(), 1..3usize, any::<bool>()).prop_map(
        |(model, seed, threads, as_lists)| {
            let among = seed.map(some_users);
            let population =
                Population { whole: model.activity(), among: among.clone(), threads, as_lists };
            (population, model.among(among.as_ref()), among)
        },
    )
}

pub fn period() -> impl Strategy<Value = Period> {
    let week = (0..7i64).prop_map(|day| Period::Week(Date::MIN.add_days(day).unwrap().weekday()));
    prop_oneof![Just(Period::Day), week, Just(Period::Month)]
}
