//! Checks a user in and credits their points, in one SQLite transaction:
//! `cargo run -F recipes --bin check_in_sql -- app.db 7 2026-05-13`.

use std::error::Error;

use daybits::checkins::sql::{Dialect, Reply, SqlStore, Statement, Value};
use daybits::checkins::{CheckIns, Options};
use rusqlite::types::Value as Cell;
use rusqlite::{Connection, TransactionBehavior, params_from_iter};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, path, uid, today] = &arguments[..] else {
        return Err("give a database file, a user and today's date".into());
    };

    let mut options = Options::default();
    (options.rules.points, options.board) = (vec![5, 10, 20], true);
    let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, options)?;
    let store = SqlStore::new(Dialect::Sqlite, SqlStore::TABLE)?;

    let mut connection = Connection::open(path)?;
    store.create().run(|statement| send(&connection, statement))?;
    connection.execute_batch(
        "CREATE TABLE IF NOT EXISTS credits (uid, reward, points, PRIMARY KEY (uid, reward))",
    )?;

    // It takes the write lock at once, so that another writer makes it wait, and not fail.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let send = |statement: &Statement| send(&transaction, statement);
    let outcome = store.task(check_ins.check_in(uid, today.parse()?)?)?.run(send)?;
    for reward in &outcome.unpaid {
        let credit = (uid, &reward.id, i64::try_from(reward.points)?);
        transaction.execute("INSERT INTO credits VALUES (?, ?, ?)", credit)?;
        store.task(check_ins.mark_paid(uid, &reward.id)?)?.run(send)?;
    }
    let sum = "SELECT COALESCE(SUM(points), 0) FROM credits WHERE uid = ?";
    let balance: i64 = transaction.query_row(sum, [uid], |row| row.get(0))?;
    transaction.commit()?;

    println!(
        "accepted: {}, streak: {}, points: {balance}",
        outcome.accepted, outcome.streak.length
    );
    Ok(())
}

/// All that a driver needs to do. An async one awaits between `task.statement()` and `task.reply()`.
fn send(connection: &Connection, statement: &Statement) -> Result<Reply> {
    let mut prepared = connection.prepare(&statement.text())?;
    let parameters = params_from_iter(statement.parameters().iter().map(to_cell));
    if !statement.gives_rows() {
        return Ok(Reply::Changed(prepared.execute(parameters)? as u64));
    }
    let width = prepared.column_count();
    let rows = prepared
        .query_and_then(parameters, |row| (0..width).map(|at| to_value(row.get(at)?)).collect())?;
    Ok(Reply::Rows(rows.collect::<Result<_>>()?))
}

fn to_cell(value: &Value) -> Cell {
    match value.clone() {
        Value::Integer(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Bytes(bytes) => bytes.into(),
        _ => Cell::Null,
    }
}

fn to_value(cell: Cell) -> Result<Value> {
    match cell {
        Cell::Integer(number) => Ok(Value::Integer(number)),
        Cell::Text(text) => Ok(Value::Text(text)),
        Cell::Blob(bytes) => Ok(Value::Bytes(bytes)),
        other => Err(format!("daybits wrote no {other:?}").into()),
    }
}
