//! What the Rust tests share: a Redis server of their own, and seeded property runs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The same cases on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

/// The kind of error, if the call was refused.
pub fn refusal<T>(outcome: daybits::Result<T>) -> Option<daybits::ErrorKind> {
    outcome.err().map(|error| error.kind())
}

pub struct Redis {
    pub url: String,
    server: Child,
    connection: std::cell::RefCell<redis::Connection>,
    _folder: tempfile::TempDir,
}

impl Redis {
    /// `None`, with a visible notice, if there is no server to start. In CI that is a failure.
    pub fn start() -> Option<Self> {
        let default = root().join(".tools/redis/bin/redis-server");
        let program = std::env::var_os("REDIS_SERVER").map_or(default, PathBuf::from);
        if !program.exists() {
            assert!(std::env::var_os("CI").is_none(), "no Redis at {}", program.display());
            // Unlike eprintln, this is not captured.
            std::io::stderr().write_all(b"SKIPPED: no Redis 8.8; run `make redis`\n").unwrap();
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("redis.sock");
        let mut command = Command::new(program);
        command.args(["--port", "0", "--save", "", "--unixsocket"]).arg(&socket);
        let server = command.current_dir(&folder).stdout(Stdio::null()).spawn().unwrap();
        let url = format!("redis+unix://{}", socket.display());
        let client = redis::Client::open(url.as_str()).unwrap();
        let connection = (0..1000).find_map(|_| {
            std::thread::sleep(Duration::from_millis(10));
            client.get_connection().ok()
        });
        Some(Self {
            url,
            server,
            connection: connection.expect("Redis to start").into(),
            _folder: folder,
        })
    }

    pub fn run<T: redis::FromRedisValue>(
        &self,
        name: &str,
        args: impl redis::ToRedisArgs,
    ) -> redis::RedisResult<T> {
        redis::cmd(name).arg(args).query(&mut *self.connection.borrow_mut())
    }

    /// A missing key gives no bytes.
    pub fn get(&self, key: &str) -> Vec<u8> {
        self.run("GET", key).unwrap()
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

/// Runs the manual's Rust.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/analytics.md")]
#[doc = include_str!("../../../docs/check-ins.md")]
#[doc = include_str!("../../../docs/loading.md")]
#[doc = include_str!("../../../docs/streaks.md")]
struct Manual;
