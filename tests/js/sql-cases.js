// What every SQL database must do. A site gives `db`, a connection or pool, and `connect()`, which
// opens another connection as `{ db, run }`.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Activity, CheckIns, checkInHandler, SqlStore } from "daybits";
import { BOARD_CASES, collect } from "./board-cases.js";
import { KEYS, race, SQL_OPTIONS } from "./races.js";
import {
  each,
  from,
  MAKE_UPS,
  may,
  mays,
  points,
  REWARD_CASES,
  runCases,
  sign,
} from "./reward-cases.js";

const NAMES = { sqlite: "SQLite", postgres: "PostgreSQL", mysql: "MySQL" };

/** Until it ends, the returned connection's transaction holds user 7's row. */
export async function lockUser({ connect, openOn }, t) {
  const holder = await connect(t);
  await holder.run("BEGIN");
  await holder.run("UPDATE daybits SET total = total + 1");
  return { ...holder, c: openOn(holder.db) };
}

/** The status of the reply to user 7's check-in. */
export async function post(checkIns, pay, onError = () => {}) {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: "{}" };
  const handle = checkInHandler(checkIns, { user: () => 7, pay, onError });
  return (await handle(new Request("http://localhost/", init))).status;
}

/** One of each kind of statement, on a connection with unusual settings. */
export async function sendEveryStatement({ flush, openOn, open }, db) {
  await flush();
  const [c, uid] = [openOn(db, { board: true, points: [1] }), "o'n\\é?a😀"];
  for (const day of from(1, 9)) await c.checkIn(uid, may(day));
  assert.equal((await open().status(uid, may(9))).unpaid.length, 9, "another connection sees it");
  assert.deepEqual(await c.leaderboard(may(9)), [{ rank: 1, uid, value: 9 }]);
  assert.deepEqual([await c.rank(uid, may(9)), await collect(c.atRisk(may(10)))], [1, [uid]]);
  await open().erase(uid, may(9));
  assert.equal((await c.status(uid, may(9))).streak.length, 0, "it sees another connection's");
}

const SQL_CASES = {
  async "races between connections"({ connect, store, storeOn }, t) {
    const others = [await connect(t), await connect(t)].map(({ db }) => storeOn(db));
    await race([store, ...others], 3, SQL_OPTIONS);
  },

  async "a user's make-ups at once pay once each"({ open }) {
    const c = open({ ...MAKE_UPS, makeupDays: 30, points: [1], rewardEvery: 7 });
    const makeUps = mays(...from(1, 30)).map((date) => c.checkIn(7, may(31), { date }));
    const earned = each("earned", await Promise.all(makeUps)).flat();
    assert.deepEqual([points(earned), new Set(each("id", earned)).size], [30, 34]);
  },

  async "a call joins the caller's transaction"({ connect, open, openOn }, t) {
    const { db, run } = await connect(t);
    for (const [end, length] of [
      ["ROLLBACK", 0],
      ["COMMIT", 2],
    ]) {
      await run("BEGIN");
      assert.equal(points(await sign(openOn(db, { points: [5] }), 1, 2)), 10);
      assert.equal((await open().status(7, may(2))).streak.length, 0);
      await run(end);
      assert.equal((await open().status(7, may(2))).streak.length, length);
    }
  },

  async "a lock fails a call in time, and the calls behind it send nothing"(site, t) {
    await sign(site.open(), 1);
    const [holder, { db }] = [await lockUser(site, t), await site.connect(t)];
    const c = site.openOn(db, { timeout: 150 });
    const message = `${NAMES[site.kind]} took over 150 ms: it may be down, locked or out of connections`;
    const late = { kind: "interrupted", message };
    const blocked = assert.rejects(c.checkIn(7, may(2)), late);
    await setTimeout(50);
    await Promise.all([blocked, assert.rejects(c.checkIn(8, may(2)), late)]);
    await holder.run("ROLLBACK");
    await setTimeout(50);
    assert.equal((await site.openOn(db).status(8, may(2))).streak.length, 0);
    assert.equal((await site.openOn(db).checkIn(7, may(2))).streak.length, 2);
  },

  async "a call waits for a lock that ends"(site, t) {
    await sign(site.open(), 1);
    const holder = await lockUser(site, t);
    const waiting = site.open().checkIn(7, may(3));
    await setTimeout(30);
    await sign(holder.c, 2);
    await holder.run("COMMIT");
    assert.equal((await waiting).streak.length, 3);
  },

  async "a check-in that a failed payment undid is a 503"({ kind, connect, openOn, flush }, t) {
    for (const isRolledBack of [false, true]) {
      await flush();
      const { db, run } = await connect(t);
      await run("BEGIN");
      const code = await post(openOn(db, { points: [5] }), async () => {
        if (isRolledBack) await run("ROLLBACK");
        await run("SELECT * FROM no_such_table");
      });
      if (!isRolledBack) await run("COMMIT");
      const isUndone = isRolledBack || kind === "postgres";
      const { unpaid } = await openOn(db).status(7, new Date().toISOString().slice(0, 10));
      assert.deepEqual([code, unpaid.length], isUndone ? [503, 0] : [200, 1]);
    }
  },

  "a misplaced timeout, and items that were not collected, name the fix"({ db, store, storeOn }) {
    assert.throws(() => storeOn(db, { timeout: 100 }), /give it to new CheckIns/);
    assert.throws(() => Activity.fromKeys(store.items(), KEYS), /async: collect .* for await/);
  },

  async "ids that look alike stay apart"({ open }) {
    const [c, uids] = [open(), ["ann", "Ann", "ann ", "änn", "7", "07", "7.0", "'; --"]];
    for (const uid of uids) assert.ok((await c.checkIn(uid, may(1))).accepted, uid);
    await assert.rejects(c.checkIn("x".repeat(256), may(1)), /255 bytes/);
  },

  async "a table has any plain name, and is missed by it"({ db, storeOn }) {
    for (const table of ["select", "My-Table", "签到", "1"]) {
      const store = storeOn(db, { table });
      const c = new CheckIns(store, KEYS, { board: true });
      const missing = { kind: "missing", message: new RegExp(`${table}.*create\\(\\)`) };
      await assert.rejects(c.checkIn(7, may(1)), missing);
      await assert.rejects(collect(store.items()), missing);
      await Promise.all([store.create(), store.create()]);
      await c.checkIn(7, may(1));
      assert.equal(await c.rank(7, may(1)), 1);
    }
    for (const table of ["", "a.b", 'a"; DROP', "a?"])
      assert.throws(() => storeOn(db, { table }), /table's name/);
  },

  async "the sign-in keys among the items load as an activity"({ open, store }) {
    const c = open({ ...MAKE_UPS, points: [1], board: true });
    await sign(c, 1, 3);
    await c.checkIn(8, may(3), { date: may(2) });
    const items = await collect(store.items());
    assert.ok(items.some(([key]) => key.startsWith("makeup:")) && items.length > 3);
    const signIns = await collect(store.items({ keys: KEYS }));
    const activity = Activity.fromKeys(signIns, KEYS, { start: may(1), end: may(3) });
    assert.deepEqual(
      [7, 8].map((uid) => activity.signIns(uid).dates()),
      [mays(1, 3), mays(2)],
    );
  },

  async "what cannot work is refused with advice"({ db, kind, open }) {
    for (const other of Object.keys(NAMES).filter((other) => other !== kind))
      assert.throws(() => SqlStore[other](db), new RegExp(`give it to SqlStore.${kind}`));
    assert.throws(() => SqlStore[kind](Promise.resolve(db)), /got Promise, but expected/);
    assert.throws(() => SqlStore[kind](db, { tabel: "a" }), /takes table/);
    assert.throws(() => new CheckIns(db, KEYS), /a SqlStore/);
    assert.throws(() => open({ retentionDays: 30 }), /retentionDays/);
    assert.throws(() => open({ dauKeys: "dau:{yyyyMMdd}" }), /dauKeys/);
  },
};

/** Runs the cases of every store and of every database, and then this one's `ownCases`. */
export async function runSqlCases(t, given, ownCases) {
  const storeOn = (db, options) => SqlStore[given.kind](db, options);
  const openOn = (db, options) => new CheckIns(storeOn(db), KEYS, { timeout: 60_000, ...options });
  const [store, cleaner] = [storeOn(given.db), await given.connect(t)];
  const column = async (at) => (await collect(store.items())).map((item) => item[at]);
  const site = {
    ...given,
    store,
    storeOn,
    openOn,
    open: (options) => openOn(given.db, options),
    flush: () => cleaner.run("DELETE FROM daybits"),
    keys: () => column(0),
    contents: () => column(1),
  };
  await store.create();
  await runCases(t, site, { ...REWARD_CASES, ...BOARD_CASES, ...SQL_CASES, ...ownCases });
}

/** For both of SQLite's drivers. `openFile(options)` gives a connection to the one file. */
export function runSqliteCases(t, openFile, ownCases) {
  function connect(t, options) {
    const db = openFile(options);
    db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA busy_timeout = 20000");
    t.after(() => db.close());
    return { db, run: (text) => db.exec(text) };
  }
  return runSqlCases(
    t,
    { kind: "sqlite", db: connect(t).db, connect },
    { ...SQLITE_CASES, ...ownCases },
  );
}

const SQLITE_CASES = {
  async "the app's own wait for locks is kept"({ connect, openOn }, t) {
    const { db, run } = connect(t);
    for (const wait of [1234, 0, 77]) {
      run(`PRAGMA busy_timeout = ${wait}`);
      await openOn(db).checkIn(wait, may(1));
      assert.equal(db.prepare("PRAGMA busy_timeout").get().timeout, wait);
    }
  },

  async "a transaction that begins during a call does not take it along"({ db, open }) {
    const call = open().checkIn(7, may(1));
    db.exec("BEGIN");
    await setTimeout(20);
    db.exec("ROLLBACK");
    assert.ok((await call).accepted);
    assert.equal((await open().status(7, may(1))).streak.length, 1);
  },

  async "in a transaction, a lock fails a call at once"(site, t) {
    await lockUser(site, t);
    const { db, run } = site.connect(t);
    run("BEGIN");
    await assert.rejects(site.openOn(db).checkIn(7, may(1)), /SQLite.*database is locked/);
  },

  async "creating a table waits only so long"(site, t) {
    await lockUser(site, t);
    const store = site.storeOn(site.db, { table: "later" });
    await assert.rejects(store.create({ timeout: 30 }), /SQLite took over 30 ms/);
  },

  async "statements are prepared once, and few are kept"({ connect, openOn }, t) {
    const { db } = connect(t);
    await sign(openOn(db), 1, 2);
    const prepare = t.mock.method(db, "prepare");
    await sign(openOn(db), 3, 4);
    assert.equal(prepare.mock.callCount(), 0);
    for (const count of from(2, 66)) await openOn(db).statuses(Array(count).fill(7), may(4));
    await sign(openOn(db), 5);
    assert.equal(prepare.mock.callCount(), 65 + 2);
  },
};
