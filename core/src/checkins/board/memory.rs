//! The board of a `MemoryStore`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use super::{BoardRequest, Entry, Place, Question, Ranking};
use crate::Date;
use crate::checkins::Command;

#[derive(Clone, Debug, Default)]
pub(in crate::checkins) struct MemoryBoard {
    places: HashMap<String, Place>,
    groups: BTreeMap<(Ranking, Date), BTreeSet<Entry>>,
}

impl MemoryBoard {
    pub fn run(&mut self, request: &BoardRequest) -> Vec<u8> {
        match request {
            BoardRequest::Post { uid, place } => {
                self.post(uid, *place);
                Command::APPLIED.into()
            }
            BoardRequest::Ask(question) => self.answer(question),
        }
    }

    fn post(&mut self, uid: &str, place: Place) {
        let old = self.places.remove(uid).unwrap_or_default();
        for by in [Ranking::Streak, Ranking::Total] {
            if let Some((day, value)) = old.by(by) {
                self.groups.entry((by, day)).or_default().remove(&Entry::new(value, uid));
            }
            if let Some((day, value)) = place.by(by) {
                self.groups.entry((by, day)).or_default().insert(Entry::new(value, uid));
            }
        }
        if place != Place::default() {
            self.places.insert(uid.into(), place);
        }
    }

    fn answer(&self, question: &Question) -> Vec<u8> {
        match *question {
            Question::Top { by, today, count } => {
                let best =
                    self.alive(by, today).flat_map(|group| group.iter().take(count as usize));
                Question::reply_of_entries(best.cloned())
            }
            Question::Ahead { by, today, ref uid } => {
                let own = self.places.get(uid).and_then(|place| place.by(by));
                Question::reply_of_count(own.filter(|&(day, _)| day >= today).map(|(_, value)| {
                    let first_tie = Entry::new(value, "");
                    self.alive(by, today)
                        .map(|group| group.range(..&first_tie).count() as u64)
                        .sum()
                }))
            }
            Question::Ending { day, ref after, count } => {
                let group = self.groups.get(&(Ranking::Streak, day)).into_iter();
                let later =
                    group.flat_map(|group| group.range((Bound::Excluded(after), Bound::Unbounded)));
                Question::reply_of_entries(later.take(count as usize).cloned())
            }
        }
    }

    fn alive(&self, by: Ranking, today: Date) -> impl Iterator<Item = &BTreeSet<Entry>> {
        self.groups.range((by, today)..=(by, Date::MAX)).map(|(_, group)| group)
    }
}
