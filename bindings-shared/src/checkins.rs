//! The options and results of `CheckIns`.

use std::ops::Bound;

use daybits::checkins::routes::{self, Reply, Routes};
use daybits::checkins::sql::SqlTask;
use daybits::checkins::{
    self, Adjusted, Adjustment, CheckIns, Outcome, Page, Ranked, Ranking, Status, Task,
};
use daybits::keys::KeyPattern;
use daybits::{Date, Result};

use crate::to_data::{records, words};
use crate::{Data, Options, ToData, Uid, Value, streaks};

words!(Ranking);

records! {
    Ranked { rank, uid, value }
    Status {
        today, streak, next_reward, makeups_left, unpaid, sign_ins, made_up, rules, cards, freezes,
        excused, alive_until, next_points, total, longest
    }
    Adjusted { applied, earned, status }
    Outcome { date, accepted, reason, outside, streak, earned, unpaid, status }
}

/// `is_cluster` is what the driver can tell from its client.
pub fn new<V: Value>(
    keys: KeyPattern,
    is_cluster: bool,
    options: &mut Options<V>,
) -> Result<CheckIns, V::Error> {
    let mut read = checkins::Options::default();
    read.rules = streaks::rules(options)?;
    options.set("makeup_keys", &mut read.makeup_keys)?;
    options.set("dau_keys", &mut read.dau_keys)?;
    options.set("retention_days", &mut read.retention_days)?;
    options.set("max_offset", &mut read.max_offset)?;
    options.set("lifetime", &mut read.lifetime)?;
    options.set("board", &mut read.board)?;
    options.set("key_prefix", &mut read.key_prefix)?;
    options.set("cluster", &mut read.cluster)?;
    options.refuse_rest()?;
    read.cluster |= is_cluster;
    Ok(CheckIns::new(keys, read)?)
}

pub fn adjustment<V: Value>(options: &mut Options<V>) -> Result<Adjustment, V::Error> {
    let mut read = Adjustment::default();
    options.set("cards", &mut read.cards)?;
    options.set("freezes", &mut read.freezes)?;
    options.set("sign", &mut read.sign)?;
    options.set("unsign", &mut read.unsign)?;
    options.set("excuse", &mut read.excuse)?;
    options.set("unexcuse", &mut read.unexcuse)?;
    options.set("rewards", &mut read.rewards)?;
    Ok(read)
}

/// The options `start` and `end` of a status.
pub fn shown_days<V: Value>(
    options: &mut Options<V>,
) -> Result<(Bound<Date>, Bound<Date>), V::Error> {
    let bound = |date: Option<Date>| date.map_or(Bound::Unbounded, Bound::Included);
    Ok((bound(options.option("start")?), bound(options.option("end")?)))
}

pub fn leaderboard<V: Value>(
    check_ins: &CheckIns,
    today: Date,
    options: &mut Options<V>,
) -> Result<Task<Answer>, V::Error> {
    let top = options.option_or("top", Ranked::TOP)?;
    Ok(plain(check_ins.leaderboard(today, top, ranking(options)?)?))
}

/// Its answer is 0 for a user who has no rank, since to a host null means that there is none yet.
pub fn rank<V: Value>(
    check_ins: &CheckIns,
    uid: &V,
    today: Date,
    options: &mut Options<V>,
) -> Result<Task<Answer>, V::Error> {
    let task = check_ins.rank(uid.uid()?.id(), today, ranking(options)?)?;
    Ok(plain(task.map(Option::unwrap_or_default)))
}

fn ranking<V: Value>(options: &mut Options<V>) -> Result<Ranking, V::Error> {
    options.option_or("by", Ranking::default())
}

pub fn statuses<V: Value>(
    check_ins: &CheckIns,
    uids: &V,
    today: Date,
) -> Result<Task<Answer>, V::Error> {
    let uids: Vec<Uid> = uids.read("uids")?;
    Ok(plain(check_ins.statuses(uids.iter().map(Uid::id), today)?))
}

pub fn routes<V: Value>(
    check_ins: &CheckIns,
    time_zone: &str,
    options: &mut Options<V>,
) -> Result<Routes, V::Error> {
    let mut read = routes::Options::default();
    options.set("claim", &mut read.claim)?;
    options.set("secret", &mut read.secret)?;
    Ok(Routes::new(check_ins.clone(), time_zone, read))
}

/// The answer of a task of any kind, so that a host needs only one loop for each kind of store.
pub enum Answer {
    Data(Data),
    /// A host keeps it while it pays what is due.
    Reply(Box<Reply>),
}

pub fn plain<T: ToData + 'static>(task: Task<T>) -> Task<Answer> {
    task.map(|answer| Answer::Data(answer.to_data()))
}

/// Its answer is true.
pub fn creation(task: SqlTask<()>) -> SqlTask<Answer> {
    task.map(|()| Answer::Data(true.to_data()))
}

pub fn items(task: SqlTask<Page<(Vec<u8>, Vec<u8>)>>) -> SqlTask<Answer> {
    task.map(|page| Answer::Data(page.to_data()))
}

/// A pair of the items, and what to ask for the next page with.
impl<T: ToData> ToData for Page<T> {
    fn to_data(self) -> Data {
        Data::List(vec![self.items.to_data(), self.next.to_data()])
    }
}

/// A key and its value. The key is text, unless a serializer has made it bytes.
impl ToData for (Vec<u8>, Vec<u8>) {
    fn to_data(self) -> Data {
        let key = String::from_utf8(self.0)
            .map_or_else(|binary| Data::Bytes(binary.into_bytes()), Data::Text);
        Data::List(vec![key, Data::Bytes(self.1)])
    }
}
