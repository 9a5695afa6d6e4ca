//! The saved formats, with the checksum put right so that the fields are reached.

#![no_main]

use daybits::activity::Activity;
use daybits::bloom::BloomFilter;
use daybits::checkins::sql::{Dialect, Reply, SqlStore, Value};
use daybits::ids::IdMap;
use daybits::query::Table;
use daybits::streaks::SignIns;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(sign_ins) = String::from_utf8_lossy(data).parse::<SignIns>() {
        assert_eq!(sign_ins.to_string().parse(), Ok(sign_ins));
    }
    let body = &data[..data.len().saturating_sub(8)];
    let saved =
        [body, &crc::Crc::<u64>::new(&crc::CRC_64_REDIS).checksum(body).to_le_bytes()].concat();
    if let Ok(mut ids) = IdMap::load(&saved) {
        assert_eq!(IdMap::load(&ids.save().unwrap()).unwrap(), ids);
        let _ = ids.intern(7);
    }
    if let Ok(filter) = BloomFilter::load(&saved) {
        let _ = (filter.contains("item"), filter.offsets("item"));
    }
    if let Ok(activity) = Activity::load(&saved) {
        let again = activity.save().unwrap();
        assert_eq!(Activity::load(&again).unwrap().save().unwrap(), again);
        let _ = activity.event_batches().count();
    }
    let row =
        vec![Value::Text("product".into()), Value::Text("7".into()), Value::Bytes(saved.clone())];
    let store = SqlStore::new(Dialect::Sqlite, SqlStore::TABLE).unwrap();
    let _ = store.items(None).unwrap().reply(Reply::Rows(vec![row]));
    if let Ok(table) = Table::load(&saved) {
        table.columns().into_iter().for_each(|name| drop(table.column(name).unwrap()));
        let _ = (table.merge(&table), table.average(), table.groups());
    }
});
