//! Deleting all that is kept of one user.

use super::board::Place;
use super::command::{Bit, Change, Command};
use super::machine::{Machine, Plan, Step};
use super::record::Record;
use super::task::Answer;
use crate::Date;
use crate::date::Span;
use crate::ids::Id;
use crate::streaks::SignIns;

impl Machine {
    pub(super) fn erase(&self, today: Date, record: &Record) -> Step<Plan> {
        // An earlier campaign may have used the same keys.
        self.snapshot.signed.need_all(today, Span::ALL)?;
        let mut signed = self.snapshot.signed.readable_days();
        if let Some(archive) = &record.account.archive {
            signed.merge(archive);
        }

        let mut command = self.snapshot.expect();
        for periods in self.snapshot.marks.iter().chain([&self.snapshot.signed]) {
            for key in periods.existing_keys(Span::ALL) {
                command.write(&key, Change::Delete);
            }
        }
        for page in 0..record.account.pages {
            command.write(&self.setup.page_key(&self.uid, page)?, Change::Delete);
        }
        if *record != Record::default() {
            command.write(&self.snapshot.record_key, Change::Delete);
        }

        // The keys go last: if the request is cut short, they still tell which DAU bits are left.
        let had_keys = command.has_writes();
        let mut commands = self.clear_dau(signed.dates(), &SignIns::default());
        commands.push(command);
        let off_the_board = self.setup.options.board.then(Place::default);
        self.plan_in_slots(Answer::Flag(had_keys), commands, off_the_board)
    }

    /// A command for each DAU key of these days, but for one that also stands for a `kept` day.
    pub(super) fn clear_dau(
        &self,
        days: impl Iterator<Item = Date>,
        kept: &SignIns,
    ) -> Vec<Command> {
        let Some(keys) = &self.setup.options.dau_keys else { return Vec::new() };
        // A day or an id that has no bit there was never written.
        let mut periods = Vec::from_iter(days.filter_map(|date| keys.days_around(date).ok()));
        periods.dedup();
        let emptied = periods.into_iter().filter(|&period| kept.count_known(period) == 0);
        let bits =
            emptied.filter_map(|period| Bit::locate(keys, period.first, Id::Text(&self.uid)).ok());
        let clear = |bit: Bit| {
            let mut command = Command::default();
            command.write(&bit.key, Change::ClearBit(bit.offset));
            command
        };
        bits.map(clear).collect()
    }
}
