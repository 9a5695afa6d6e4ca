//! The board in Redis: one sorted set, whose members all score 0 and so sort as text.
//!
//! | Member | Stands for |
//! |---|---|
//! | `s0739749` `9999996` `ann` | A streak: its `alive_until` as a day number, 9,999,999 less its length, and the id |
//! | `t3652058` `9999989` `ann` | A total, in the same form |
//! | `u3:ann` `s07397499999996` `t36520589999989` | The user's two tags, by which the next write finds the members to replace |

use super::{BoardRequest, Place, Question, Ranking};
use crate::Date;

const POST_SCRIPT: &str = include_str!("post.lua");
const ASK_SCRIPT: &str = include_str!("ask.lua");
/// No streak or total can be longer, as there are fewer dates. `ask.lua` has it too.
const HIGHEST: u32 = 9_999_999;

impl BoardRequest {
    /// The script to send. A post is made only if the `user_script` applies its own writes.
    pub fn script(&self, user_script: &str) -> String {
        match self {
            Self::Post { .. } => {
                format!("local function compare_and_write()\n{user_script}end\n{POST_SCRIPT}")
            }
            Self::Ask(_) => ASK_SCRIPT.into(),
        }
    }

    /// The script's last three arguments.
    pub fn arguments(&self) -> [String; 3] {
        match self {
            Self::Post { uid, place } => [uid.clone(), owner(uid), tags(*place)],
            Self::Ask(Question::Top { by, today, count }) => {
                ["top".into(), group(*by, *today), count.to_string()]
            }
            Self::Ask(Question::Ahead { by, today, uid }) => {
                ["ahead".into(), group(*by, *today), owner(uid)]
            }
            Self::Ask(Question::Ending { day, after, count }) => {
                let member = tag(Ranking::Streak, *day, after.value.0) + &after.uid;
                ["after".into(), member, count.to_string()]
            }
        }
    }
}

fn group(by: Ranking, day: Date) -> String {
    format!("{}{:07}", &by.name()[..1], day.0)
}

fn tag(by: Ranking, day: Date, value: u32) -> String {
    format!("{}{:07}", group(by, day), HIGHEST - value)
}

fn tags(place: Place) -> String {
    let tag_in = |by| place.by(by).map(|(day, value)| tag(by, day, value));
    [Ranking::Streak, Ranking::Total].into_iter().filter_map(tag_in).collect()
}

/// With its length before it, no id begins another.
fn owner(uid: &str) -> String {
    format!("u{}:{uid}", uid.len())
}
