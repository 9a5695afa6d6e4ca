//! Posting a place on a cluster, where the board is in another slot than the user.
//!
//! Two requests for one user can then post in the wrong order. So each reads the user again after
//! it has posted, and posts anew if they have moved. Whoever posts last leaves the true place.

use std::sync::Arc;

use super::Place;
use crate::Date;
use crate::checkins::command::Command;
use crate::checkins::machine::{Machine, Request};
use crate::checkins::setup::Setup;
use crate::checkins::task::{Answer, wrong_reply};
use crate::error::Result;
use crate::ids::Id;

pub(in crate::checkins) struct Posting {
    pub setup: Arc<Setup>,
    uid: String,
    today: Date,
    posted: Place,
    stage: Stage,
    /// The answer of the user's own request.
    answer: Option<Answer>,
}

enum Stage {
    Post(Box<Command>),
    ReadAgain(Box<Machine>),
}

impl Posting {
    pub fn new(finished: &Machine, place: Place, answer: Answer) -> Result<Self> {
        let (setup, uid) = (finished.setup.clone(), finished.uid.clone());
        let today = finished.request.today().ok_or_else(wrong_reply)?;
        let stage = Stage::post(finished, place)?;
        Ok(Self { setup, uid, today, posted: place, stage, answer: Some(answer) })
    }

    pub fn command(&self) -> &Command {
        match &self.stage {
            Stage::Post(command) => command,
            Stage::ReadAgain(reader) => reader.command(),
        }
    }

    pub fn reply(&mut self, reply: &[u8]) -> Result<Option<Answer>> {
        match &mut self.stage {
            Stage::Post(command) => {
                command.read_reply(reply)?;
                let request = Request::Place { today: self.today };
                let reader = Machine::new(self.setup.clone(), Id::Text(&self.uid), request)?;
                self.stage = Stage::ReadAgain(reader.into());
            }
            Stage::ReadAgain(reader) => {
                let Some(place) = reader.reply(reply)?.and(reader.left_to_post()) else {
                    return Ok(None);
                };
                if place == self.posted {
                    return Ok(self.answer.take());
                }
                self.stage = Stage::post(reader, place)?;
                self.posted = place;
            }
        }
        Ok(None)
    }
}

impl Stage {
    fn post(machine: &Machine, place: Place) -> Result<Self> {
        let mut command = Command::default();
        machine.post(&mut command, place)?;
        Ok(Self::Post(command.prefixed(&machine.setup.options.key_prefix).into()))
    }
}
