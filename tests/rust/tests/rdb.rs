//! Snapshots that real servers wrote, whole and damaged.

use std::collections::BTreeMap;

use daybits::{ErrorKind, Result, read_rdb};
use daybits_tests::refusal;
use sha2::{Digest, Sha256};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(daybits_tests::root().join("tests/rdb").join(name)).unwrap()
}

fn strings(file: impl std::io::Read) -> Result<BTreeMap<String, String>> {
    let digest = |(key, value)| {
        (String::from_utf8(key).unwrap_or_default(), hex::encode(Sha256::digest(value)))
    };
    read_rdb(file, 0)?.map(|entry| entry.map(digest)).collect()
}

struct Trickle<'a>(&'a [u8]);

impl std::io::Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut buffer[..3])
    }
}

#[test]
fn every_string_of_every_server() {
    let expected: BTreeMap<String, _> = serde_json::from_slice(&sample("expected.json")).unwrap();
    assert_eq!(expected.len(), 4);
    for (name, digests) in expected {
        assert_eq!(strings(&sample(&name)[..]).unwrap(), digests);
        assert_eq!(strings(Trickle(&sample(&name))).unwrap(), digests);
    }
}

#[test]
fn any_cut_or_changed_byte_is_refused() {
    let file = sample("redis-8.8-cluster.rdb");
    for at in (0..file.len()).step_by(211) {
        assert_eq!(strings(&file[..at]).unwrap_err().kind(), ErrorKind::Corrupt);
        let mut changed = file.clone();
        changed[at] ^= 0x41;
        // A changed length can claim more than any string holds.
        let kind = refusal(strings(&changed[..]));
        assert!(matches!(kind, Some(ErrorKind::Corrupt | ErrorKind::Limit)), "byte {at}: {kind:?}");
    }
}

#[test]
fn what_is_unknown_is_named() {
    let says = |file: &[u8]| strings(file).unwrap_err().to_string();
    assert!(says(b"REDIS0099\xff").contains("version 99"));
    assert!(says(b"VALKEY081\xff").contains("Valkey RDB version 81"));
    assert!(says(b"REDIS0014\x63\x01k").contains("type 99"));
    assert!(says(b"\x1f\x8b\x08 a gzip file").contains("compressed"));
    assert!(
        says(b"REDIS0014\x00\x01k\x81\x7f\xff\xff\xff\xff\xff\xff\xff").contains("past the limit")
    );
}
