//! A connection to any of the three databases, and a server of the test's own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Write;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use daybits::checkins::Task;
use daybits::checkins::sql::{Dialect, Reply, SqlStore, SqlTask, Statement, Value};
use daybits_tests::root;
use mysql::prelude::Queryable;
use postgres::types::ToSql;
use rusqlite::types::Value as SqliteValue;

pub struct Server {
    pub url: String,
    /// The process, and the signal that ends it at once.
    process: Option<(Child, &'static str)>,
    _folder: tempfile::TempDir,
}

impl Server {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite://{}", folder.path().join("test.db").display());
        Self { url, process: None, _folder: folder }
    }

    /// `None`, with a visible notice, if there is no server to start. In CI that is a failure.
    pub fn start(kind: &str) -> Option<Self> {
        if !root().join(".tools").join(kind).join("bin").exists() {
            assert!(std::env::var_os("CI").is_none(), "no {kind} in .tools");
            let notice = format!("SKIPPED: no {kind} in .tools\n");
            std::io::stderr().write_all(notice.as_bytes()).unwrap();
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut command = Command::new(root().join("tests/sql-server"));
        let process = command.arg(kind).arg(folder.path()).arg(port.to_string()).spawn().unwrap();
        let server = Self {
            url: format!("{kind}://test@127.0.0.1:{port}/test"),
            process: Some((process, if kind == "postgres" { "QUIT" } else { "KILL" })),
            _folder: folder,
        };
        let connection = (0..1200).find_map(|_| {
            std::thread::sleep(Duration::from_millis(100));
            Connection::open(&server.url)
        });
        assert!(connection.is_some(), "{kind} did not start");
        Some(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((process, signal)) = &mut self.process {
            let kill = format!("kill -s {signal} {}", process.id());
            let _ = Command::new("sh").args(["-c", &kill]).status().and_then(|_| process.wait());
        }
    }
}

type Prepared = HashMap<String, postgres::Statement>;

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Client>, Prepared),
    Mysql(mysql::Conn),
}

impl Connection {
    fn open(url: &str) -> Option<Self> {
        Some(match url.split_once("://")? {
            ("sqlite", path) => {
                let connection = rusqlite::Connection::open(path).ok()?;
                connection.busy_timeout(Duration::from_secs(60)).ok()?;
                connection.execute_batch("PRAGMA synchronous = OFF").ok()?;
                Self::Sqlite(connection)
            }
            ("postgres", _) => Self::Postgres(
                postgres::Client::connect(url, postgres::NoTls).ok()?.into(),
                Prepared::new(),
            ),
            _ => Self::Mysql(mysql::Conn::new(&*format!("{url}?prefer_socket=false")).ok()?),
        })
    }
}

pub struct Database {
    pub store: SqlStore,
    pub url: String,
    connection: RefCell<Connection>,
}

impl Database {
    pub fn open(url: &str) -> Self {
        let connection = Connection::open(url).unwrap();
        let dialect = match connection {
            Connection::Sqlite(_) => Dialect::Sqlite,
            Connection::Postgres(..) => Dialect::Postgres,
            Connection::Mysql(_) => Dialect::Mysql,
        };
        let store = SqlStore::new(dialect, SqlStore::TABLE).unwrap();
        Self { store, url: url.into(), connection: connection.into() }
    }

    /// Drops the connection, with any transaction that it has open.
    pub fn reconnect(&self) {
        self.connection.replace(Connection::open(&self.url).unwrap());
    }

    pub fn empty(&self) {
        self.execute("DELETE FROM daybits");
    }

    pub fn execute(&self, text: &str) {
        match &mut *self.connection.borrow_mut() {
            Connection::Sqlite(connection) => connection.execute_batch(text).unwrap(),
            Connection::Postgres(client, _) => client.batch_execute(text).unwrap(),
            Connection::Mysql(connection) => connection.query_drop(text).unwrap(),
        }
    }

    pub fn number(&self, query: &str) -> u64 {
        let Reply::Rows(rows) = self.send_text(query, &[], true) else { unreachable!() };
        let Value::Integer(number) = rows[0][0] else { panic!("{rows:?}") };
        number as u64
    }

    pub fn answer<T: 'static>(&self, task: Task<T>) -> daybits::Result<T> {
        self.finish(self.store.task(task)?)
    }

    pub fn finish<T>(&self, task: SqlTask<T>) -> daybits::Result<T> {
        task.run(|statement| Ok(self.send(statement)))
    }

    pub fn send(&self, statement: &Statement) -> Reply {
        self.send_text(&statement.text(), statement.parameters(), statement.gives_rows())
    }

    fn send_text(&self, text: &str, values: &[Value], gives_rows: bool) -> Reply {
        let (rows, changed) = match &mut *self.connection.borrow_mut() {
            Connection::Sqlite(connection) => send_to_sqlite(connection, text, values),
            Connection::Postgres(client, prepared) => {
                let statement =
                    prepared.entry(text.into()).or_insert_with(|| client.prepare(text).unwrap());
                send_to_postgres(client, statement, values, gives_rows)
            }
            Connection::Mysql(connection) => send_to_mysql(connection, text, values),
        };
        if gives_rows { Reply::Rows(rows) } else { Reply::Changed(changed) }
    }
}

/// The rows, and how many were changed.
type Sent = (Vec<Vec<Value>>, u64);

fn parameters<T: From<i64> + From<String> + From<Vec<u8>>>(values: &[Value]) -> Vec<T> {
    let parameter = |value| match value {
        Value::Integer(number) => T::from(number),
        Value::Text(text) => T::from(text),
        Value::Bytes(bytes) => T::from(bytes),
        other => panic!("{other:?}"),
    };
    values.iter().cloned().map(parameter).collect()
}

fn send_to_sqlite(connection: &rusqlite::Connection, text: &str, values: &[Value]) -> Sent {
    let cell = |cell| match cell {
        SqliteValue::Integer(number) => Value::Integer(number),
        SqliteValue::Text(text) => Value::Text(text),
        SqliteValue::Blob(bytes) => Value::Bytes(bytes),
        other => panic!("{other:?}"),
    };
    let mut prepared = connection.prepare(text).unwrap();
    let width = prepared.column_count();
    let values = rusqlite::params_from_iter(parameters::<SqliteValue>(values));
    let rows =
        prepared.query_map(values, |row| (0..width).map(|at| row.get(at).map(cell)).collect());
    let rows = rows.unwrap().map(Result::unwrap).collect();
    (rows, connection.changes())
}

fn send_to_postgres(
    client: &mut postgres::Client,
    statement: &postgres::Statement,
    values: &[Value],
    gives_rows: bool,
) -> Sent {
    let values = Vec::from_iter(values.iter().map(|value| -> &(dyn ToSql + Sync) {
        match value {
            Value::Integer(number) => number,
            Value::Text(text) => text,
            Value::Bytes(bytes) => bytes,
            other => panic!("{other:?}"),
        }
    }));
    if !gives_rows {
        return (Vec::new(), client.execute(statement, &values).unwrap());
    }
    let cell = |row: &postgres::Row, at: usize| match row.columns()[at].type_().name() {
        "int8" => Value::Integer(row.get(at)),
        "text" => Value::Text(row.get(at)),
        _ => Value::Bytes(row.get(at)),
    };
    let rows = client.query(statement, &values).unwrap();
    (rows.iter().map(|row| (0..row.len()).map(|at| cell(row, at)).collect()).collect(), 0)
}

fn send_to_mysql(connection: &mut mysql::Conn, text: &str, values: &[Value]) -> Sent {
    let cell = |cell| match cell {
        mysql::Value::Int(number) => Value::Integer(number),
        mysql::Value::Bytes(bytes) => Value::Bytes(bytes),
        other => panic!("{other:?}"),
    };
    let rows: Vec<mysql::Row> = connection.exec(text, parameters::<mysql::Value>(values)).unwrap();
    let rows = rows.into_iter().map(|row| row.unwrap().into_iter().map(cell).collect());
    (rows.collect(), connection.affected_rows())
}
