//! Every user's keys and values, a page of rows at a time.

use super::row::load_values;
use super::task::Next;
use super::{Dialect, Reply, SqlStore, SqlTask};
use crate::checkins::Page;
use crate::error::{Quoted, Result, error};

const ROWS: u32 = 1000;

pub(super) type Items = Page<(Vec<u8>, Vec<u8>)>;

pub(super) fn page(store: &SqlStore, after: Option<&str>) -> Result<SqlTask<Items>> {
    // No product or id has a NUL, so one can part them.
    let cursor = after.unwrap_or("\0");
    let (product, uid) = cursor
        .split_once('\0')
        .ok_or_else(|| error!(Invalid, "{} is not the `next` of a page", Quoted(cursor)))?;

    let select = store.statement(format!("SELECT product, uid, data FROM {}", store.table()));
    // Each database starts from the index only with its own way of saying this.
    let later = match store.dialect {
        Dialect::Mysql => {
            select.then(" WHERE product > ? OR product = ? AND uid > ?").name(product)
        }
        Dialect::Sqlite | Dialect::Postgres => select.then(" WHERE (product, uid) > (?, ?)"),
    };
    let statement =
        later.name(product).name(uid).then(" ORDER BY product, uid LIMIT ?").number(ROWS);
    Ok(SqlTask::new(statement, |reply| read_page(reply).map(Next::Answer)))
}

fn read_page(reply: Reply) -> Result<Items> {
    let rows = reply.rows()?;
    let mut page = Page { items: Vec::new(), next: None };
    for [_, uid, data] in &rows {
        page.items.extend(load_values(uid, data)?);
    }
    if let Some([product, uid, _]) = rows.get(ROWS as usize - 1) {
        page.next = Some(format!("{}\0{}", product.text()?, uid.text()?));
    }
    Ok(page)
}
