//! The table and its indexes.

use super::task::Next;
use super::{Dialect, LONGEST_NAME, SqlStore, SqlTask};

/// Each index's name after the table's, its columns, and which rows need to be in it.
const INDEXES: [(&str, &str, &str); 2] = [
    ("by_streak", "product, alive_until, streak DESC, uid", "streak > 0"),
    ("by_total", "product, total DESC, uid", "total > 0"),
];

pub(super) fn create(store: &SqlStore) -> SqlTask<()> {
    let (first, rest) = match store.dialect {
        Dialect::Sqlite => (sqlite_table(store), partial_indexes(store)),
        Dialect::Postgres => (postgres_block(store), Vec::new()),
        Dialect::Mysql => (mysql_table(store), Vec::new()),
    };
    let mut rest = Vec::from_iter(rest.into_iter().map(|text| store.statement(text))).into_iter();
    SqlTask::new(store.statement(first), move |_| {
        Ok(rest.next().map_or(Next::Answer(()), Next::Send))
    })
}

/// `text` must compare byte by byte, so that ids which differ only in case stay apart.
fn table(store: &SqlStore, text: &str, bytes: &str, more: &str) -> String {
    format!(
        "CREATE TABLE IF NOT EXISTS {} (\
         product {text} NOT NULL, uid {text} NOT NULL, version BIGINT NOT NULL, \
         streak BIGINT NOT NULL, alive_until {text} NOT NULL, total BIGINT NOT NULL, \
         data {bytes} NOT NULL, PRIMARY KEY (product, uid){more})",
        store.table()
    )
}

fn partial_indexes(store: &SqlStore) -> Vec<String> {
    let index = |(suffix, columns, rows)| {
        let name = store.quoted(&format!("{}_{suffix}", store.name));
        format!("CREATE INDEX IF NOT EXISTS {name} ON {} ({columns}) WHERE {rows}", store.table())
    };
    INDEXES.map(index).into()
}

fn sqlite_table(store: &SqlStore) -> String {
    table(store, "TEXT", "BLOB", "")
}

/// Without the lock, two servers that start together would both create it, and one would fail.
/// Without the test, every start would lock the table against writes, and need its owner's rights.
fn postgres_block(store: &SqlStore) -> String {
    let exists = |name: &str| format!("to_regclass('{}') IS NOT NULL", store.quoted(name));
    let all_exist = INDEXES.map(|(suffix, ..)| exists(&format!("{}_{suffix}", store.name)));
    format!(
        "DO $$ BEGIN IF {} THEN RETURN; END IF; \
         PERFORM pg_advisory_xact_lock(hashtext('daybits')); {}; {}; END $$",
        all_exist.join(" AND "),
        table(store, "TEXT COLLATE \"C\"", "BYTEA", ""),
        partial_indexes(store).join("; ")
    )
}

fn mysql_table(store: &SqlStore) -> String {
    let indexes = INDEXES.map(|(name, columns, _)| format!(", INDEX {name} ({columns})")).concat();
    table(store, &format!("VARBINARY({LONGEST_NAME})"), "LONGBLOB", &indexes) + " ENGINE=InnoDB"
}
