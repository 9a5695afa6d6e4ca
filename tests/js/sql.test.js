// SqlStore on each database, through each driver.

import assert from "node:assert/strict";
import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { CheckIns, SqlStore } from "daybits";
import mysqlWithCallbacks from "mysql2";
import mysql from "mysql2/promise";
import pg from "pg";
import { collect } from "./board-cases.js";
import { KEYS, race, SQL_OPTIONS } from "./races.js";
import { root } from "./redis.js";
import { from, may, sign } from "./reward-cases.js";
import { liveSql, startSql, startSqlite } from "./sql.js";
import { lockUser, post, runSqlCases, runSqliteCases, sendEveryStatement } from "./sql-cases.js";

const execute = promisify(execFile);

async function raceProcesses({ kind, open }, address, t) {
  const racers = [1, 7, 40].map((step) =>
    fork(`${root}/tests/js/sql-racer.js`, [kind, address, step]),
  );
  t.after(() => racers.map((racer) => racer.kill()));
  const messages = () =>
    Promise.all(
      racers.map(async (racer) => {
        const [message] = await Promise.race([once(racer, "message"), once(racer, "disconnect")]);
        return message;
      }),
    );
  await messages();
  for (const racer of racers) racer.send("go");
  const [one, two, three] = await messages();
  assert.equal(one + two + three, 41);
  assert.deepEqual(await open({ board: true }).leaderboard(may(42)), [
    { rank: 1, uid: "7", value: 41 },
  ]);
}

test("better-sqlite3", async (t) => {
  const { path } = startSqlite(t);
  await runSqliteCases(t, () => new Database(path), {
    "racing processes": (site, t) => raceProcesses(site, path, t),

    async "the app's settings make no difference"(site, t) {
      await sendEveryStatement(site, site.connect(t).db.defaultSafeIntegers());
    },

    async "items and users at risk come in several pages"({ open, store }) {
      const [c, uids] = [open({ board: true }), from(1, 1003).map(String).sort()];
      for (const uid of uids) await c.checkIn(uid, may(1));
      assert.deepEqual(await collect(c.atRisk(may(2))), uids);
      const keys = (await collect(store.items())).map(([key]) => key);
      assert.deepEqual(
        keys.filter((key) => key.startsWith("sign:")),
        uids.map((uid) => `sign:{${uid}}:202605`),
      );
    },
  });
});

const NEWER_NODE = `${root}/.tools/node/bin/node`;
const newerNode = { skip: !existsSync(NEWER_NODE) && !process.env.CI && "no Node 24 in .tools" };

test("node:sqlite", newerNode, async (t) => {
  const words = ["--test-reporter=tap", `${root}/tests/js/node-sqlite.js`, startSqlite(t).path];
  const { stdout } = await execute(NEWER_NODE, words, { env: {} }).catch((failure) => failure);
  assert.match(stdout, /# pass \d\d\n# fail 0\n# cancelled 0/, stdout);
});

/** `dropWaiting` ends the connection that waits for a lock, and says whether there was one. */
const serverCases = ({ url, makePool, dropWaiting, countWaiting }) => ({
  "racing processes": (site, t) => raceProcesses(site, url, t),

  async "a dropped connection fails one call, and changes nothing"(site, t) {
    const c = site.open();
    await sign(c, 1);
    const holder = await lockUser(site, t);
    const failed = assert.rejects(c.checkIn(7, may(2)), {
      kind: "interrupted",
      message: /SQL is unavailable/,
    });
    while (!(await dropWaiting())) await setTimeout(10);
    await failed;
    await holder.run("ROLLBACK");
    assert.ok((await c.checkIn(7, may(2))).accepted);
  },

  async "a pool gets back the connection of a call that hung"(site, t) {
    const pool = makePool();
    t.after(() => pool.end());
    await sign(site.openOn(pool), 1);
    const holder = await lockUser(site, t);
    const hung = assert.rejects(
      site.openOn(pool, { timeout: 200 }).checkIn(7, may(2)),
      /took over/,
    );
    await assert.rejects(site.openOn(pool, { timeout: 20 }).checkIn(8, may(2)), /took over/);
    await hung;
    assert.equal((await site.openOn(pool).status(7, may(2))).streak.length, 1);
    await holder.run("ROLLBACK");
    while (await dropWaiting()) await setTimeout(10);
    assert.equal((await site.openOn(pool).status(8, may(2))).streak.length, 0);
  },

  async "timeouts leave no waiter on the server"(site, t) {
    const pool = makePool();
    t.after(() => pool.end());
    await sign(site.openOn(pool), 1);
    await lockUser(site, t);
    const attempt = () => site.openOn(pool, { timeout: 100 }).checkIn(7, may(2));
    for (const _ of from(1, 4))
      await Promise.all([attempt(), attempt()].map((call) => assert.rejects(call, /locked/)));
    for (let looks = 0; looks < 100 && (await countWaiting()); looks++) await setTimeout(50);
    assert.equal(await countWaiting(), 0);
  },

  async "a check-in is two statements, and statuses are one"({ connect, openOn }, t) {
    const { db } = await connect(t);
    const c = openOn(db, { board: true, points: [1] });
    await sign(c, 1);
    const sent = t.mock.method(db, "query");
    await sign(c, 2);
    assert.equal(sent.mock.callCount(), 2);
    await c.statuses(from(1, 50), may(2));
    assert.equal(sent.mock.callCount(), 3);
  },
});

test("PostgreSQL", liveSql, async (t) => {
  const { pool, settings, url } = await startSql(t, "postgres");
  async function connect(t, options) {
    const db = new pg.Client({ ...settings, ...options }).on("error", () => {});
    await db.connect();
    t.after(() => db.end());
    return { db, run: (text) => db.query(text) };
  }
  const makePool = () => new pg.Pool({ ...settings, max: 1 });
  const drop =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
  const dropWaiting = async () => (await pool.query(drop)).rowCount;
  const countWaiting = async () =>
    (await pool.query("SELECT FROM pg_locks WHERE NOT granted")).rowCount;

  await runSqlCases(
    t,
    { kind: "postgres", db: pool, connect },
    {
      ...serverCases({ url, makePool, dropWaiting, countWaiting }),

      async "the app's settings make no difference"(site, t) {
        const types = { getTypeParser: () => () => "parsed by the app" };
        const options = "-c bytea_output=escape";
        await sendEveryStatement(site, (await connect(t, { types, options })).db);
        const { db } = await connect(t, { binary: true });
        await assert.rejects(site.openOn(db).status(7, may(1)), /option binary/);
      },

      async "a serialization failure is retried only outside a transaction"(site, t) {
        const options = "-c default_transaction_isolation=serializable";
        const strict = await Promise.all(from(1, 3).map(() => connect(t, { options })));
        await race(
          strict.map(({ db }) => site.storeOn(db)),
          3,
          SQL_OPTIONS,
        );
        const [{ db, run }] = strict;
        await run("BEGIN");
        await site.openOn(db).status(7, may(22));
        await sign(site.open(), 22);
        await assert.rejects(site.openOn(db).checkIn(7, may(23)), { code: "40001" });
      },
    },
  );
});

test("MySQL", liveSql, async (t) => {
  const { pool, settings, url } = await startSql(t, "mysql");
  async function connect(t, options) {
    const db = mysqlWithCallbacks
      .createConnection({ ...settings, ...options })
      .on("error", () => {});
    t.after(() => db.destroy());
    return { db, run: (text) => db.promise().query(text) };
  }
  const makePool = () => mysql.createPool({ ...settings, connectionLimit: 1 });
  const waiting = "SELECT id FROM information_schema.processlist WHERE info LIKE 'UPDATE%'";
  const countWaiting = async () => (await pool.query(waiting))[0].length;
  async function dropWaiting() {
    const [[found]] = await pool.query(waiting);
    return found && pool.query(`KILL ${found.id}`).catch(() => true);
  }

  await runSqlCases(
    t,
    { kind: "mysql", db: pool, connect },
    {
      ...serverCases({ url, makePool, dropWaiting, countWaiting }),

      async "the app's settings make no difference"(site, t) {
        for (const [options, setting] of [
          [
            { nestTables: true, typeCast: () => "cast by the app", namedPlaceholders: true },
            "autocommit = 0",
          ],
          [
            { rowsAsArray: true, typeCast: false, charset: "latin1" },
            "sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI'",
          ],
          [
            { supportBigNumbers: true, bigNumberStrings: true, queryFormat: (text) => text },
            "sql_safe_updates = 1",
          ],
        ]) {
          const { db, run } = await connect(t, options);
          await run(`SET ${setting}`);
          await sendEveryStatement(site, db.promise());
        }
      },

      async "races count rows rightly without FOUND_ROWS"({ storeOn }, t) {
        const all = await Promise.all(from(1, 3).map(() => connect(t, { flags: ["-FOUND_ROWS"] })));
        await race(
          all.map(({ db }) => storeOn(db)),
          3,
          SQL_OPTIONS,
        );
      },

      async "with autocommit off, only an open transaction is joined"({ open, openOn }, t) {
        const manual = makePool();
        t.after(() => manual.end());
        manual.pool.on("connection", (connection) => connection.query("SET autocommit = 0"));
        await sign(openOn(manual), 1);
        const lent = await manual.getConnection();
        await lent.query("SELECT * FROM daybits");
        await sign(openOn(lent), 2);
        lent.release();
        await assert.rejects(sign(openOn(manual), 3), /left in a transaction/);
        await manual.query("ROLLBACK");
        assert.deepEqual((await open().status(7, may(3))).signIns.dates(), [may(1)]);
      },

      async "with autocommit off, the routes pay only in a transaction"({ openOn, keys }, t) {
        const { db, run } = await connect(t);
        const [c, pay, onError] = [openOn(db, { points: [5] }), t.mock.fn(), t.mock.fn()];
        await run("SET autocommit = 0");
        assert.deepEqual([await post(c, pay, onError), await keys()], [503, []]);
        assert.match(onError.mock.calls[0].arguments[0].message, /turn autocommit on/);
        await run("BEGIN");
        assert.deepEqual([await post(c, pay), pay.mock.callCount()], [200, 1]);
        await run("ROLLBACK");
      },

      async "a deadlock, which undoes the transaction, is not retried"({ open, openOn }, t) {
        for (const uid of [0, 1]) await open().checkIn(uid, may(1));
        const both = [await connect(t), await connect(t)];
        for (const [uid, { db, run }] of both.entries()) {
          await run("BEGIN");
          await openOn(db).checkIn(uid, may(2));
        }
        const crossed = both.map(({ db }, uid) => openOn(db).checkIn(1 - uid, may(3)));
        const codes = (await Promise.allSettled(crossed)).map(({ reason }) => reason?.code);
        assert.deepEqual(codes.sort(), ["ER_LOCK_DEADLOCK", undefined]);
      },
    },
  );
});

test("a server that is frozen or down is named in time", async (t) => {
  const sockets = [];
  const silent = createServer((socket) => sockets.push(socket)).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const settings = { host: "127.0.0.1", port: silent.address().port, user: "test" };
  const pools = [new pg.Pool(settings), mysql.createPool(settings)];
  t.after(() => Promise.allSettled(pools.map((pool) => pool.end())));
  const stores = { PostgreSQL: SqlStore.postgres(pools[0]), MySQL: SqlStore.mysql(pools[1]) };
  async function expect(words, timeout) {
    for (const [name, store] of Object.entries(stores)) {
      const error = { kind: "interrupted", message: new RegExp(`^${name} ${words}`) };
      await assert.rejects(new CheckIns(store, KEYS, { timeout }).checkIn(7, may(1)), error);
      await assert.rejects(store.create({ timeout }), error);
      await assert.rejects(collect(store.items({ timeout })), error);
    }
  }
  try {
    await expect("took over 20 ms", 20);
  } finally {
    silent.close();
    for (const socket of sockets) socket.destroy();
  }
  await expect("is unavailable: .*ECONNREFUSED", 5000);
});

/** Another copy of the package, as a framework makes for each route, and its memory. */
async function anotherBundle(t) {
  const bundle = await import("daybits/slim");
  const instantiate = t.mock.method(WebAssembly, "instantiate");
  await bundle.init(readFileSync(new URL(import.meta.resolve("daybits/core.wasm"))));
  const made = await instantiate.mock.calls[0].result;
  return { ...bundle, memory: made.instance.exports.memory };
}

test("a store serves another bundle, and its calls hold memory flat", async (t) => {
  const store = SqlStore.sqlite(new Database(":memory:"));
  await store.create();
  const { CheckIns: Other, memory } = await anotherBundle(t);
  const c = new Other(store, KEYS);
  const absent = new Other(SqlStore.sqlite(new Database(":memory:")), KEYS);
  // A task holds its ids, so even a few that were not freed would fill a page.
  const uids = from(1, 5).map((number) => `${number}`.repeat(250));
  async function calls(count) {
    for (const _ of from(1, count)) {
      assert.ok((await c.checkIn(uids[0], may(1))).accepted);
      await c.statuses(uids, may(1));
      await c.erase(uids[0], may(1));
      await assert.rejects(absent.checkIn(uids[0], may(1)), { kind: "missing" });
      await assert.rejects(c.checkIn(`${uids}`, may(1)), { kind: "invalid" });
    }
    return memory.buffer.byteLength;
  }
  assert.equal(await calls(10), await calls(80));
});
