//! Unpaid rewards, of which the record holds only so many.
//!
//! Earlier ones move to pages, each a key of its own that a check-in never reads. They come back,
//! latest first, as those in the record are paid. So a request stays small however much is owed.

use super::command::{Change, Command};
use super::machine::{Machine, Need, Plan, Step};
use super::record::Record;
use super::task::Answer;
use crate::error::{Result, ensure};

const PAGE: usize = 25;
const MOST_IN_RECORD: usize = 2 * PAGE;
/// Erasing a user, or looking for an old reward, names every page in one command.
pub(super) const MOST_PAGES: u32 = 4000;

impl Machine {
    pub(super) fn mark_paid(&self, id: &str, record: &Record) -> Step<Plan> {
        let pages = record.account.pages;
        let is_in_record = record.unpaid.iter().any(|reward| reward.id == id);
        let first_page = match is_in_record {
            false => 0,
            true if record.unpaid.len() <= PAGE => pages.saturating_sub(1),
            true => pages,
        };

        let mut after = record.clone();
        for page in (first_page..pages).rev() {
            let (key, saved) =
                self.snapshot.pages.get(&page).ok_or(Need::Pages(first_page..pages))?;
            after.unpaid.splice(..0, Record::load(key, saved)?.unpaid);
        }
        after.account.pages = first_page;
        let owed = after.unpaid.len();
        after.unpaid.retain(|reward| reward.id != id);
        let was_unpaid = after.unpaid.len() < owed;

        let mut command = self.snapshot.expect();
        if was_unpaid {
            self.write_pages(&mut command, &mut after)?;
            self.write_record(&mut command, &after)?;
            for page in after.account.pages..pages {
                command.write(&self.setup.page_key(&self.uid, page)?, Change::Delete);
            }
        }
        Ok(Plan::new(Answer::Flag(was_unpaid), command))
    }

    /// Moves the rewards that the record has no room for to new pages.
    pub(super) fn write_pages(&self, command: &mut Command, record: &mut Record) -> Result<()> {
        let excess = record.unpaid.len().saturating_sub(MOST_IN_RECORD).next_multiple_of(PAGE);
        for rewards in Vec::from_iter(record.unpaid.drain(..excess)).chunks(PAGE) {
            ensure!(
                record.account.pages < MOST_PAGES,
                Limit,
                "this user has over {} unpaid rewards: mark some as paid",
                MOST_PAGES as usize * PAGE
            );
            let page = Record { unpaid: rewards.into(), ..Record::default() };
            let key = self.setup.page_key(&self.uid, record.account.pages)?;
            command.write(&key, Change::Set(page.save()?));
            record.account.pages += 1;
        }
        Ok(())
    }
}
