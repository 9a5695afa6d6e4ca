//! One user's row, and the statements that read and write it.

use super::{Dialect, Product, Statement, Value};
use crate::checkins::board::Place;
use crate::checkins::command::Values;
use crate::error::{Quoted, Result, error};
use crate::saved::Format;

const FORMAT: Format = Format { name: "row of check-ins", kind: b'K', newest: 1 };
/// JavaScript's numbers must hold a version, and one more than it.
const VERSION_BITS: u32 = 52;

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Row {
    pub values: Values,
    pub place: Place,
}

impl Row {
    pub const COLUMNS: &str = "uid, version, streak, alive_until, total, data";

    /// The row and its version, from its `COLUMNS`.
    pub fn read(cells: &[Value; 6]) -> Result<(Self, i64)> {
        let [uid, version, streak, alive_until, total, data] = cells;
        let values = load_values(uid, data)?;
        let streak = match streak.number()? {
            0 => None,
            length => Some((alive_until.text()?.parse()?, length)),
        };
        Ok((Self { values, place: Place { streak, total: total.number()? } }, version.number()?))
    }

    /// Binds the version, streak, alive_until, total and data, in that order.
    ///
    /// A version is a hash of the rest. A count would start again after `erase`, and a request
    /// that had read the old row could then overwrite the new one.
    fn bind(&self, statement: Statement) -> Result<Statement> {
        let data = self.save_values()?;
        let (alive_until, streak) =
            self.place.streak.map_or((String::new(), 0), |(day, length)| (day.to_string(), length));
        let place = format!("{streak} {alive_until} {}", self.place.total);
        let (hash, _) = mur3::murmurhash3_x64_128(&[&data, place.as_bytes()].concat(), 0);
        let version = (hash >> (u64::BITS - VERSION_BITS)) as i64;
        Ok(statement
            .number(version)
            .number(streak)
            .name(alive_until)
            .number(self.place.total)
            .bytes(data))
    }

    fn save_values(&self) -> Result<Vec<u8>> {
        let mut out = FORMAT.writer();
        for (key, value) in &self.values {
            out.packed_bytes(key)?;
            out.packed_bytes(value)?;
        }
        Ok(out.finish())
    }
}

pub(super) fn load_values(uid: &Value, data: &Value) -> Result<Values> {
    let read = || -> Result<Values> {
        let (mut input, mut values) = (FORMAT.reader(data.bytes()?)?, Values::new());
        while !input.is_at_end() {
            values.insert(input.packed_bytes()?.into(), input.packed_bytes()?.into());
        }
        Ok(values)
    };
    let uid = uid.text()?;
    read().map_err(|why| error!(Corrupt, "in the row of the id {}, {why}", Quoted(uid)))
}

impl Product {
    pub fn select(&self, columns: &str) -> Statement {
        let text = format!("SELECT {columns} FROM {} WHERE product = ?", self.store.table());
        self.store.statement(text).name(&self.name)
    }

    pub fn read_rows(&self, uids: &[String]) -> Statement {
        let marks = if uids.is_empty() { "NULL".into() } else { vec!["?"; uids.len()].join(", ") };
        let select = self.select(Row::COLUMNS).then(&format!(" AND uid IN ({marks})"));
        uids.iter().fold(select, Statement::name)
    }

    /// Within a transaction, MySQL would give the row as it first saw it, however often it is asked.
    pub fn read_rows_again(&self, uids: &[String]) -> Statement {
        self.read_rows(uids).then(if self.store.dialect == Dialect::Mysql {
            " FOR UPDATE"
        } else {
            ""
        })
    }

    /// It affects exactly one row only if the user had none.
    pub fn insert(&self, uid: &str, row: &Row) -> Result<Statement> {
        let if_present = match self.store.dialect {
            // MySQL counts this as 2. It may count an update that changes nothing as 1.
            Dialect::Mysql => "ON DUPLICATE KEY UPDATE version = version + 1",
            Dialect::Sqlite | Dialect::Postgres => "ON CONFLICT (product, uid) DO NOTHING",
        };
        let text = format!(
            "INSERT INTO {} (version, streak, alive_until, total, data, product, uid) \
             VALUES (?, ?, ?, ?, ?, ?, ?) {if_present}",
            self.store.table()
        );
        Ok(row.bind(self.store.statement(text))?.name(&self.name).name(uid))
    }

    pub fn update(&self, uid: &str, version: i64, row: &Row) -> Result<Statement> {
        let text = format!(
            "UPDATE {} SET version = ?, streak = ?, alive_until = ?, total = ?, data = ?",
            self.store.table()
        );
        Ok(self.if_unchanged(row.bind(self.store.statement(text))?, uid, version))
    }

    pub fn delete(&self, uid: &str, version: i64) -> Statement {
        let delete = self.store.statement(format!("DELETE FROM {}", self.store.table()));
        self.if_unchanged(delete, uid, version)
    }

    fn if_unchanged(&self, write: Statement, uid: &str, version: i64) -> Statement {
        let condition = " WHERE product = ? AND uid = ? AND version = ?";
        write.then(condition).name(&self.name).name(uid).number(version)
    }
}
