//! A statement with its parameters, and what a database answers.

use std::fmt::Write;

use super::Dialect;
use crate::checkins::task::wrong_reply;
use crate::error::{Result, error};

/// A parameter, or a cell of a row. None is ever NULL.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// It is below 2⁵³, so a double holds it too.
    Integer(i64),
    /// Text. In a row, the digits of an integer will do for that integer.
    Text(String),
    /// Bytes. In a row, UTF-8 will do for text.
    Bytes(Vec<u8>),
}

impl Value {
    pub(super) fn bytes(&self) -> Result<&[u8]> {
        match self {
            Self::Text(text) => Ok(text.as_bytes()),
            Self::Bytes(bytes) => Ok(bytes),
            Self::Integer(_) => Err(wrong_cell()),
        }
    }

    pub(super) fn text(&self) -> Result<&str> {
        str::from_utf8(self.bytes()?).map_err(|_| wrong_cell())
    }

    pub(super) fn number<T: TryFrom<i64>>(&self) -> Result<T> {
        let number = match self {
            Self::Integer(number) => *number,
            _ => self.text()?.parse().map_err(|_| wrong_cell())?,
        };
        number.try_into().map_err(|_| wrong_cell())
    }
}

fn wrong_cell() -> crate::Error {
    error!(Corrupt, "the table holds a value that daybits did not write")
}

/// What a database answered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// The rows of a statement that [gives rows](Statement::gives_rows).
    Rows(Vec<Vec<Value>>),
    /// How many rows any other affected. Whether a driver counts those found or those changed
    /// makes no difference.
    Changed(u64),
}

impl Reply {
    pub(super) fn rows<const WIDTH: usize>(self) -> Result<Vec<[Value; WIDTH]>> {
        let Self::Rows(rows) = self else { return Err(wrong_reply()) };
        rows.into_iter().map(|row| row.try_into().map_err(|_| wrong_reply())).collect()
    }
}

/// One SQL statement. The [module](super) has an example.
#[derive(Clone, Debug)]
pub struct Statement {
    dialect: Dialect,
    /// It has a `?` for each parameter, and nowhere else.
    text: String,
    parameters: Vec<Value>,
}

impl Statement {
    pub(super) fn new(dialect: Dialect, text: String) -> Self {
        Self { dialect, text, parameters: Vec::new() }
    }

    pub(super) fn then(mut self, text: &str) -> Self {
        self.text += text;
        self
    }

    pub(super) fn number(mut self, number: impl Into<i64>) -> Self {
        self.parameters.push(Value::Integer(number.into()));
        self
    }

    pub(super) fn bytes(mut self, bytes: Vec<u8>) -> Self {
        self.parameters.push(Value::Bytes(bytes));
        self
    }

    /// MySQL gets text as bytes, so that no character set or collation has a say.
    pub(super) fn name(mut self, text: impl Into<String>) -> Self {
        if self.dialect == Dialect::Mysql {
            return self.bytes(text.into().into_bytes());
        }
        self.parameters.push(Value::Text(text.into()));
        self
    }

    /// One statement that gives the rows of all these, each with its own order and limit.
    pub(super) fn union(dialect: Dialect, parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut texts, mut parameters) = (Vec::new(), Vec::new());
        for part in parts {
            texts.push(format!("SELECT * FROM ({}) AS part", part.text));
            parameters.extend(part.parameters);
        }
        Self { dialect, text: texts.join(" UNION ALL "), parameters }
    }

    /// The SQL, with the database's own marks for parameters: `$1` in PostgreSQL, and else `?`.
    pub fn text(&self) -> String {
        if self.dialect != Dialect::Postgres {
            return self.text.clone();
        }
        let mut numbered = String::new();
        for (count, piece) in self.text.split('?').enumerate() {
            if count > 0 {
                let _ = write!(numbered, "${count}");
            }
            numbered += piece;
        }
        numbered
    }

    /// The SQL for a driver that has one mark of its own for every parameter, such as `%s`.
    pub fn text_with(&self, mark: &str) -> String {
        self.text.replace('?', mark)
    }

    /// The values to bind, in order.
    pub fn parameters(&self) -> &[Value] {
        &self.parameters
    }

    /// Whether its reply is [`Reply::Rows`].
    pub fn gives_rows(&self) -> bool {
        self.text.starts_with("SELECT") || self.text.starts_with("WITH")
    }
}
