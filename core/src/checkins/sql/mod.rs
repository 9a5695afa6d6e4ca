//! Check-ins on SQLite, PostgreSQL and MySQL.
//!
//! Each user has one row, which holds the keys that Redis would, their place on the board, and a
//! version. A request reads the row, and writes it only if its version still stands. So a check-in
//! is two statements, and each is right on its own: send them with autocommit on, or inside a
//! transaction of yours. Every value is a parameter.
//!
//! ```
//! use daybits::checkins::sql::{Dialect, Reply, SqlStore};
//! use daybits::checkins::{CheckIns, Options};
//!
//! let store = SqlStore::new(Dialect::Postgres, SqlStore::TABLE)?;
//! let check_ins = CheckIns::new("sign:{uid}:{yyyyMM}".parse()?, Options::default())?;
//! let mut task = store.task(check_ins.check_in(7, "2026-05-13".parse()?)?)?;
//!
//! assert!(task.statement().text().starts_with("SELECT"));
//! assert!(task.reply(Reply::Rows(Vec::new()))?.is_none());
//! assert!(task.statement().text().starts_with("INSERT"));
//! assert_eq!(task.reply(Reply::Changed(1))?.map(|outcome| outcome.accepted), Some(true));
//! # Ok::<(), daybits::Error>(())
//! ```

mod board;
mod items;
mod row;
mod schema;
mod statement;
mod task;
mod users;

pub use statement::{Reply, Statement, Value};
pub use task::SqlTask;

use super::setup::Setup;
use super::task::Job;
use super::{CheckIns, Task};
use crate::error::{Quoted, Result, ensure, error};
use crate::words::word_enum;

/// The width of the columns `product` and `uid` in MySQL, and so the limit everywhere.
const LONGEST_NAME: usize = 255;
/// PostgreSQL cuts a name at 63 bytes, and the indexes' names begin with the table's.
const LONGEST_TABLE: usize = 50;

word_enum! {
    /// Which database the statements are for.
    #[non_exhaustive]
    pub enum Dialect("the database") {
        /// SQLite 3.24 or later.
        Sqlite = "sqlite",
        /// PostgreSQL.
        Postgres = "postgres",
        /// MySQL, or MariaDB.
        Mysql = "mysql",
    }
}

/// A table of check-ins. It gives statements, which your own driver sends. The [module](self) has
/// an example.
#[derive(Clone, Debug)]
pub struct SqlStore {
    dialect: Dialect,
    name: String,
}

impl SqlStore {
    /// The usual name of the table.
    pub const TABLE: &str = "daybits";

    /// Checks the table's name. Several products may share one table.
    ///
    /// # Errors
    /// `Invalid` unless the name is 1 to 50 bytes of letters, digits, `_` and `-`.
    pub fn new(dialect: Dialect, table: &str) -> Result<Self> {
        // Quotes would not stop a driver from reading %, ?, $ or : as a parameter.
        let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        ensure!(
            (1..=LONGEST_TABLE).contains(&table.len()) && table.chars().all(is_plain),
            Invalid,
            "a table's name is 1 to {LONGEST_TABLE} bytes of letters, digits, _ and -, unlike {}; the connection chooses its schema",
            Quoted(table)
        );
        Ok(Self { dialect, name: table.into() })
    }

    /// Makes the table and its indexes, if they are absent.
    pub fn create(&self) -> SqlTask<()> {
        schema::create(self)
    }

    /// The statements that carry a task out.
    ///
    /// # Errors
    /// As [`check`](Self::check), and `Invalid` for an id past 255 bytes or with a NUL in it.
    pub fn task<T: 'static>(&self, task: Task<T>) -> Result<SqlTask<T>> {
        let (setup, uids) = match &task.job {
            Job::User(machine) => (&machine.setup, vec![machine.uid.clone()]),
            Job::Users(batch) => (&batch.setup, batch.uids().map(String::from).collect()),
            Job::Posting(posting) => (&posting.setup, Vec::new()),
            Job::Board(setup, _) => (setup, Vec::new()),
        };
        let product = Product::new(self, setup)?;
        uids.iter().try_for_each(|uid| check_name("id", uid))?;
        match task.command().question().cloned() {
            Some(question) => board::ask(product, question, task),
            None => Ok(users::run(product, uids, task)),
        }
    }

    /// Whether a product can be kept here.
    ///
    /// # Errors
    /// `Invalid` for `retention_days`, `dau_keys` or `cluster`, which only Redis has.
    pub fn check(&self, check_ins: &CheckIns) -> Result<()> {
        Product::new(self, &check_ins.0).map(drop)
    }

    /// A page of the keys and values that Redis would hold, for every user of the table. Give the
    /// `next` of each page as `after` for the one that follows.
    ///
    /// # Errors
    /// `Invalid` for an `after` that no page gave.
    pub fn items(&self, after: Option<&str>) -> Result<SqlTask<items::Items>> {
        items::page(self, after)
    }

    /// The error to give when a driver says that the table is absent.
    pub fn missing_table(&self) -> crate::Error {
        error!(
            Missing,
            "the database has no table {}: call the store's create() once",
            Quoted(&self.name)
        )
    }

    fn table(&self) -> String {
        self.quoted(&self.name)
    }

    fn quoted(&self, name: &str) -> String {
        if self.dialect == Dialect::Mysql { format!("`{name}`") } else { format!("\"{name}\"") }
    }

    fn statement(&self, text: impl Into<String>) -> Statement {
        Statement::new(self.dialect, text.into())
    }
}

/// One product's rows of a table.
struct Product {
    store: SqlStore,
    name: String,
}

impl Product {
    fn new(store: &SqlStore, setup: &Setup) -> Result<Self> {
        let options = &setup.options;
        ensure!(
            options.retention_days.is_none(),
            Invalid,
            "nothing expires in SQL: leave out retention_days (retentionDays)"
        );
        ensure!(
            options.dau_keys.is_none(),
            Invalid,
            "SQL keeps no per-day keys: leave out dau_keys (dauKeys), and count daily users by loading the store's items"
        );
        ensure!(!options.cluster, Invalid, "cluster is an option for Redis: leave it out");
        let name = setup.product_name();
        check_name("key pattern", &name)?;
        Ok(Self { store: store.clone(), name })
    }
}

fn check_name(what: &str, name: &str) -> Result<()> {
    ensure!(
        name.len() <= LONGEST_NAME && !name.contains('\0'),
        Invalid,
        "in SQL, the {what} {} must be at most {LONGEST_NAME} bytes, with no NUL",
        Quoted(name)
    );
    Ok(())
}
