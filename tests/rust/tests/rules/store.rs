//! A store with a clock, which reads a command's words as the script does.

use std::collections::BTreeMap;
use std::rc::Rc;

use daybits::bitmap::Bitmap;
use daybits::checkins::{Command, Task};
use daybits_tests::Redis;

const DAY_SECONDS: i64 = 86_400;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub value: Vec<u8>,
    pub days_left: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Store {
    pub keys: BTreeMap<String, Entry>,
    /// The tags of each user on the board.
    pub places: BTreeMap<String, String>,
    /// A real server that is given all the same, and must agree.
    pub twin: Option<Rc<Redis>>,
    /// How many commands it has been sent, and the bytes of the last of them and of its reply.
    pub trips: u32,
    pub last_bytes: usize,
    pub writes: u32,
}

fn text(word: &[u8]) -> &str {
    str::from_utf8(word).unwrap()
}

fn number(word: &[u8]) -> usize {
    text(word).parse().unwrap()
}

/// Whether it is a command on the user's keys, and not one on a DAU key alone.
pub fn compares(command: &Command) -> bool {
    let words = command.arguments();
    number(&words[3 + number(&words[2])]) > 0
}

/// Whether it ends by giving a user a place on the board.
pub fn posts(command: &Command) -> bool {
    command.arguments()[1].starts_with(b"local function")
}

impl Store {
    pub fn answer<T>(&mut self, task: daybits::Result<Task<T>>) -> daybits::Result<T> {
        task?.run(|command| Ok(self.run(command)))
    }

    pub fn run(&mut self, command: &Command) -> Vec<u8> {
        let words = command.arguments();
        let reply = match words.split_last_chunk() {
            Some((own, [uid, _, tags])) if posts(command) => {
                let reply = self.interpret(own);
                if reply == b"+" {
                    self.places.insert(text(uid).into(), text(tags).into());
                }
                reply
            }
            Some((_, [question, from, _])) if text(&words[1]).contains("ZLEXCOUNT") => {
                self.ask_board(text(question), text(from))
            }
            _ => self.interpret(&words),
        };
        if let Some(redis) = &self.twin {
            assert_eq!(redis.run::<Vec<u8>>("EVAL", &words[1..]).unwrap(), reply);
        }
        self.trips += 1;
        self.last_bytes = words.iter().map(Vec::len).sum::<usize>() + reply.len();
        reply
    }

    fn interpret(&mut self, words: &[Vec<u8>]) -> Vec<u8> {
        let (keys, arguments) = words[3..].split_at(number(&words[2]));
        let mut reply = b"=".to_vec();
        for key in &keys[..number(&arguments[0])] {
            let value = self.get(text(key));
            reply.extend_from_slice(format!("{}:", value.len()).as_bytes());
            reply.extend_from_slice(value);
        }
        if reply[1..] != arguments[1] {
            return reply;
        }
        for write in arguments[2..].chunks(3) {
            self.write(text(&write[0]), text(&keys[number(&write[1]) - 1]), &write[2]);
        }
        b"+".into()
    }

    /// The board has one user at most, so nobody is ahead and no list is cut short.
    fn ask_board(&self, question: &str, from: &str) -> Vec<u8> {
        assert!(self.places.len() <= 1);
        let mut fields = Vec::new();
        for (uid, tags) in &self.places {
            for tag in tags.as_bytes().chunks(15).map(text).filter(|tag| tag[..1] == from[..1]) {
                let value = 9_999_999 - number(&tag.as_bytes()[8..]);
                match question {
                    "ahead" if tag > from => fields.push("0".into()),
                    "top" if tag > from => fields.extend([value.to_string(), uid.clone()]),
                    "after" if tag[..8] == from[..8] => {
                        fields.extend([value.to_string(), uid.clone()]);
                    }
                    _ => (),
                }
            }
        }
        let framed = fields.iter().map(|field| format!("{}:{field}", field.len()));
        format!("={}", String::from_iter(framed)).into()
    }

    fn write(&mut self, action: &str, key: &str, argument: &[u8]) {
        self.writes += 1;
        let offset = || number(argument) as u32;
        let days = || Some(number(argument) as i64 / DAY_SECONDS);
        match (action, self.keys.get_mut(key)) {
            ("bit", _) => self.write_bit(key, offset(), true),
            ("set", _) => self.put(key, argument),
            ("delete", _) => drop(self.keys.remove(key)),
            ("clear" | "keep" | "extend" | "persist", None) => (),
            ("clear", Some(entry)) if !Bitmap::new(&entry.value[..]).getbit(offset()) => (),
            ("clear", Some(_)) => self.write_bit(key, offset(), false),
            ("keep", Some(entry)) => entry.days_left = entry.days_left.max(days()),
            ("extend", Some(entry)) => {
                entry.days_left = entry.days_left.and(entry.days_left.max(days()));
            }
            ("persist", Some(entry)) => entry.days_left = None,
            _ => panic!("the script has no action {action}"),
        }
    }

    fn write_bit(&mut self, key: &str, offset: u32, bit: bool) {
        let entry = self.keys.entry(key.into()).or_default();
        Bitmap::new(&mut entry.value).setbit(offset, bit).unwrap();
    }

    pub fn put(&mut self, key: &str, value: &[u8]) {
        self.keys.insert(key.into(), Entry { value: value.into(), days_left: None });
    }

    pub fn get(&self, key: &str) -> &[u8] {
        self.keys.get(key).map_or(&[], |entry| &entry.value)
    }

    /// What another program does.
    pub fn set_bit(&mut self, key: &str, offset: u32) {
        self.write_bit(key, offset, true);
        if let Some(redis) = &self.twin {
            redis.run::<()>("SETBIT", (key, offset, 1)).unwrap();
        }
    }

    /// Gives how many keys have expired.
    pub fn let_days_pass(&mut self, days: i64) -> usize {
        let before = self.keys.len();
        self.keys.retain(|_, entry| {
            entry.days_left = entry.days_left.map(|left| left - days);
            entry.days_left.is_none_or(|left| left > 0)
        });
        if let Some(redis) = &self.twin {
            let_days_pass(redis, days);
        }
        before - self.keys.len()
    }

    pub fn check_twin(&self) {
        let Some(redis) = &self.twin else { return };
        let entry = |key: String| {
            let seconds: i64 = redis.run("TTL", &key).unwrap();
            let days_left = (seconds >= 0).then_some((seconds + DAY_SECONDS - 1) / DAY_SECONDS);
            let value = redis.get(&key);
            (key, Entry { value, days_left })
        };
        let own = keys(redis).into_iter().filter(|key| !key.starts_with("daybits:rewards:board:"));
        assert_eq!(BTreeMap::from_iter(own.map(entry)), self.keys);
    }
}

pub fn keys(redis: &Redis) -> Vec<String> {
    redis.run("KEYS", "*").unwrap()
}

/// Takes days off every time to live, which deletes the keys that have run out.
pub fn let_days_pass(redis: &Redis, days: i64) {
    for key in keys(redis) {
        let seconds: i64 = redis.run("TTL", &key).unwrap();
        if seconds >= 0 {
            redis.run::<()>("EXPIRE", (&key, seconds - days * DAY_SECONDS)).unwrap();
        }
    }
}
