//! The board in SQL, which is two indexes of the table.
//!
//! An index gives the streaks of one `alive_until` in order, but not those of several. So a first
//! statement lists the days that have any streak, and a second asks about each of them.

use super::row::Row;
use super::task::Next;
use super::{Dialect, Product, Reply, SqlTask, Statement, check_name};
use crate::Date;
use crate::checkins::Task;
use crate::checkins::board::{Entry, Question, Ranking};
use crate::checkins::task::wrong_reply;
use crate::date::Span;
use crate::error::Result;

/// SQLite joins 500 parts at most. The days after this many share one part.
const MOST_DAYS: u32 = 200;

pub(super) fn ask<T: 'static>(
    product: Product,
    question: Question,
    mut task: Task<T>,
) -> Result<SqlTask<T>> {
    let mut inquiry = Inquiry { product, question, awaited: Awaited::Answer, own_value: 0 };
    let first = inquiry.start()?;
    Ok(SqlTask::new(first, move |reply| match inquiry.reply(reply)? {
        Next::Send(statement) => Ok(Next::Send(statement)),
        Next::Answer(reply) => task.reply(&reply)?.map(Next::Answer).ok_or_else(wrong_reply),
    }))
}

struct Inquiry {
    product: Product,
    question: Question,
    awaited: Awaited,
    /// The value of the user whose rank is asked for.
    own_value: u32,
}

/// What the last statement asked for.
enum Awaited {
    OwnRow,
    Days,
    Answer,
}

impl Inquiry {
    fn start(&mut self) -> Result<Statement> {
        Ok(match &self.question {
            Question::Ahead { uid, .. } => {
                check_name("id", uid)?;
                self.awaited = Awaited::OwnRow;
                self.product.read_rows(std::slice::from_ref(uid))
            }
            Question::Top { .. } | Question::Ending { .. } => self.list_days_or_ask(),
        })
    }

    /// Its answer is the reply that Redis would give.
    fn reply(&mut self, reply: Reply) -> Result<Next<Vec<u8>>> {
        match (&self.awaited, &self.question) {
            (Awaited::OwnRow, &Question::Ahead { by, today, .. }) => {
                let row = reply.rows()?.first().map(Row::read).transpose()?;
                let own = row.and_then(|(row, _)| row.place.by(by));
                let Some((_, value)) = own.filter(|&(alive_until, _)| alive_until >= today) else {
                    return Ok(Next::Answer(Question::reply_of_count(None)));
                };
                self.own_value = value;
                Ok(Next::Send(self.list_days_or_ask()))
            }
            (Awaited::Days, _) => {
                let days = reply.rows()?.into_iter().map(|[day]| day.text()?.parse());
                Ok(Next::Send(self.ask_about(days.collect::<Result<_>>()?)))
            }
            (_, Question::Ahead { .. }) => {
                let counts = reply.rows()?.into_iter().map(|[count]| count.number::<u64>());
                Ok(Next::Answer(Question::reply_of_count(Some(counts.sum::<Result<_>>()?))))
            }
            _ => {
                let rows = reply.rows()?.into_iter();
                let entries = rows.map(|[value, uid]| Ok(Entry::new(value.number()?, uid.text()?)));
                Ok(Next::Answer(Question::reply_of_entries(entries.collect::<Result<Vec<_>>>()?)))
            }
        }
    }

    fn list_days_or_ask(&mut self) -> Statement {
        match self.question {
            Question::Top { by: Ranking::Streak, today, .. }
            | Question::Ahead { by: Ranking::Streak, today, .. } => {
                self.awaited = Awaited::Days;
                self.product.list_days(today)
            }
            _ => self.ask_about(Vec::new()),
        }
    }

    fn ask_about(&mut self, days: Vec<Date>) -> Statement {
        self.awaited = Awaited::Answer;
        let product = &self.product;
        let parts: Vec<_> = match self.question {
            Question::Top { by, today, count } => {
                let columns = entry_columns(by);
                let groups = product.groups(&columns, by, today, days);
                groups.map(|group| best(group, by, count)).collect()
            }
            Question::Ahead { by, today, ref uid } => {
                // The user may have moved ahead of their own place since it was read.
                let higher = format!(" AND {} > ? AND uid <> ?", by.name());
                let groups = product.groups("COUNT(*) AS ahead", by, today, days);
                groups.map(|group| group.then(&higher).number(self.own_value).name(uid)).collect()
            }
            Question::Ending { day, ref after, count } => {
                let by = Ranking::Streak;
                let group = || product.group(&entry_columns(by), by, Span::of(day, 1));
                let ties = group().then(" AND streak = ? AND uid > ?");
                let ties = ties.number(after.value.0).name(&after.uid);
                let shorter = group().then(" AND streak < ?").number(after.value.0);
                vec![best(ties, by, count), best(shorter, by, count)]
            }
        };
        Statement::union(product.store.dialect, parts)
    }
}

/// Each ranking has the name of its column.
fn entry_columns(by: Ranking) -> String {
    format!("{}, uid", by.name())
}

fn best(group: Statement, by: Ranking, count: u32) -> Statement {
    group.then(&format!(" ORDER BY {} DESC, uid LIMIT ?", by.name())).number(count)
}

impl Product {
    /// The days from `today` on that some streak is alive until, found by leaping along the index.
    fn list_days(&self, today: Date) -> Statement {
        let streaks = format!("FROM {} WHERE product = ? AND streak > 0", self.store.table());
        let statement = match self.store.dialect {
            // MySQL leaps by itself, but only for a GROUP BY of the index's first columns, and if
            // nothing else is asked. With no streak, the day is empty.
            Dialect::Mysql => self
                .select("alive_until")
                .then(" AND alive_until >= ? GROUP BY product, alive_until")
                .then(" ORDER BY product, alive_until")
                .name(today.to_string()),
            Dialect::Sqlite | Dialect::Postgres => {
                let text = format!(
                    "WITH RECURSIVE \"days.found\"(day) AS (\
                     SELECT (SELECT MIN(alive_until) {streaks} AND alive_until >= ?) \
                     UNION ALL SELECT (SELECT MIN(alive_until) {streaks} AND alive_until > day) \
                     FROM \"days.found\" WHERE day IS NOT NULL\
                     ) SELECT day FROM \"days.found\" WHERE day IS NOT NULL"
                );
                self.store.statement(text).name(&self.name).name(today.to_string()).name(&self.name)
            }
        };
        statement.then(" LIMIT ?").number(MOST_DAYS)
    }

    /// A selection for each of these `days`, and for the days between them, to which a streak may
    /// have moved since they were listed.
    fn groups(
        &self,
        columns: &str,
        by: Ranking,
        today: Date,
        mut days: Vec<Date>,
    ) -> impl Iterator<Item = Statement> {
        days.sort_unstable();
        let (mut spans, mut first) = (Vec::new(), Some(today));
        for day in days {
            let between = first.zip(day.offset(-1)).map(|(first, last)| Span { first, last });
            spans.extend(between.filter(|span| span.first <= span.last));
            spans.push(Span::of(day, 1));
            first = day.offset(1);
        }
        spans.extend(first.map(|first| Span { first, last: Date::MAX }));
        spans.into_iter().map(move |span| self.group(columns, by, span))
    }

    fn group(&self, columns: &str, by: Ranking, alive_until: Span) -> Statement {
        // A partial index is used only where the statement repeats its condition.
        let ranked = self.select(columns).then(&format!(" AND {} > 0", by.name()));
        let (first, last) = (alive_until.first.to_string(), alive_until.last.to_string());
        match by {
            Ranking::Total => ranked,
            Ranking::Streak if first == last => ranked.then(" AND alive_until = ?").name(first),
            Ranking::Streak => {
                ranked.then(" AND alive_until BETWEEN ? AND ?").name(first).name(last)
            }
        }
    }
}
