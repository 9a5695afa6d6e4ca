// What is particular to JavaScript in Activity, Table and readRdb.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Activity, Bitmap, BloomFilter, IdMap, KeyPattern, Loader, readRdb } from "daybits";

const sample = (name) => readFileSync(new URL(`../rdb/${name}`, import.meta.url));
const days = { "2026-05-01": Uint8Array.of(0xc0), "2026-05-02": Uint8Array.of(0x40) };

function* inChunks(bytes) {
  for (let at = 0; at < bytes.length; at += 1000) yield bytes.subarray(at, at + 1000);
}

test("columns are typed arrays", () => {
  const activity = Activity.fromDays(days);
  assert.deepEqual(activity.active().column("users"), Float64Array.of(2, 1));
  assert.deepEqual(activity.active().column("date"), Object.keys(days));
  const streaks = activity.streaks("2026-05-02", { where: activity.select([0, 1]) });
  assert.deepEqual(streaks.column("current"), Uint16Array.of(0, 2));
  assert.deepEqual(streaks.column("uid"), Float64Array.of(0, 1));
  assert.deepEqual(streaks.column("truncated"), Uint8Array.of(0, 1));
  assert.throws(() => streaks.column("user"), /only uid, current/);
  assert.throws(() => activity.active({ windows: 7 }), { kind: "type" });
});

test("a large id stays exact, in the caller's map and in JSON", () => {
  const [ids, uid] = [new IdMap(), 9007199254740993n];
  const board = Activity.fromEvents([uid], ["2026-05-01"], { ids }).leaderboard("2026-05-01");
  assert.deepEqual([ids.uid(0), board.column("uid")], [uid, BigInt64Array.of(uid)]);
  assert.equal(JSON.parse(JSON.stringify(board))[0].uid, "9007199254740993");
});

test("a table outlives its activity, which is an error to use once disposed of", () => {
  const activity = Activity.fromDays(days);
  // biome-ignore lint/suspicious/noThenProperty: it holds no function, so it is no thenable
  const table = activity.retention({ cohort: activity, then: activity });
  activity.dispose();
  assert.deepEqual([...table.column("retained")], [2, 1, 1]);
  assert.throws(() => activity.active(), /disposed/);
});

test("text where bytes belong is refused", () => {
  assert.throws(() => Activity.fromDays({ "2026-05-01": "@" }), /getBuffer/);
  assert.throws(() => Activity.fromKeys({ "d:20260501": "@" }, "d:{yyyyMMdd}"), /getBuffer/);
  assert.throws(() => [...readRdb("dump.rdb")], /readFileSync/);
});

for (const [name, digests] of Object.entries(JSON.parse(sample("expected.json")))) {
  test(`${name}, whole and in chunks`, () => {
    for (const file of [sample(name), inChunks(sample(name))]) {
      const digest = ([key, value]) => [key, createHash("sha256").update(value).digest("hex")];
      assert.deepEqual(Object.fromEntries(Array.from(readRdb(file), digest)), digests);
    }
    assert.throws(() => [...readRdb(sample(name).subarray(0, -1))], { kind: "corrupt" });
  });
}

test("an activity from an RDB file", () => {
  const file = Buffer.from(`REDIS0009\x00\x0ad:20260501\x01\x60\xff${"\0".repeat(8)}`, "latin1");
  assert.deepEqual(
    [...Activity.fromRdb([file, inChunks(file)], "d:{yyyyMMdd}").toEvents().uid],
    [1, 2],
  );
  assert.throws(() => Activity.fromRdb(file, "dau:{yyyyMMdd}"), /d:20260501/);
  function* failing() {
    yield file.subarray(0, 12);
    throw new RangeError("the disk");
  }
  assert.throws(() => Activity.fromRdb(failing(), "d:{yyyyMMdd}"), RangeError);
});

test("what is no object of options is not read as the defaults", () => {
  const activity = Activity.fromDays(days);
  const [date] = Object.keys(days);
  for (const call of [
    () => activity.countAny(date, date, activity.select([1])),
    () => activity.active(7),
    () => activity.leaderboard(date, 1),
    () => activity.retention("week"),
    () => activity.signIns(1).streak(date, true),
    () => activity.select([1]).setbit(9, 1, 8),
    () => new BloomFilter(1000, 0.01),
    () => new IdMap(["a"]),
  ]) {
    assert.throws(call, { kind: "type" });
  }
  assert.throws(() => activity.active({ where: [1] }), /activity\.select/);
});

test("sorting a column leaves the rows alone", () => {
  const table = Activity.fromDays(days).active();
  table.column("users").sort();
  assert.equal(table.rows()[0].users, 2);
});

test("a bitmap remembers its users through copies, writes and operators", () => {
  const day = "2026-05-01";
  const load = (...uids) =>
    Activity.fromEvents(
      uids,
      uids.map(() => day),
      { ids: new IdMap() },
    );
  const visits = load("ada", "bob", "cy");
  const buyers = load("cy").usersAny(day, day);
  assert.deepEqual(visits.uids(new Bitmap(buyers).or(new Uint8Array(1))), ["cy"]);
  assert.deepEqual(visits.uids(visits.usersAny(day, day).and(buyers)), ["cy"]);
  assert.deepEqual(visits.uids(visits.select(["ada"]).complement(3).diff(buyers)), ["bob"]);
  assert.deepEqual(visits.streaks(day, { where: buyers }).column("uid"), ["cy"]);
  assert.ok(buyers.equals(visits.select(["cy"])) && !buyers.equals(visits.select(["ada"])));
  assert.deepEqual(visits.uids(buyers.toBytes()), ["ada"]);
});

test("activities share their map", () => {
  const ids = new IdMap();
  const visits = Activity.fromEvents(["ada"], ["2026-05-01"], { ids });
  assert.deepEqual([visits.ids.intern("x"), visits.ids.intern("y"), ids.size], [1, 2, 3]);
  visits.ids.dispose();
  assert.deepEqual([ids.uid(2), visits.uids(Uint8Array.of(0x20))], ["y", ["y"]]);
});

test("half of a surrogate pair is no id", () => {
  const refusal = { kind: "invalid", message: /surrogate/ };
  assert.throws(() => new IdMap().internAll(["a\ud83d", "a\ud83e"]), refusal);
  assert.throws(() => new IdMap().intern("a\ud83d"), refusal);
  assert.throws(() => new BloomFilter({ bits: 64, hashes: 1 }).add("a\ud83d"), refusal);
  assert.throws(() => Activity.fromKeys({ "s:\ud83d:2026": null }, "s:{yyyyMMdd}"), refusal);
  assert.equal(new IdMap().intern("a\ud83d\ude00"), 0);
});

test("doubts are in warnings", () => {
  const counters = Activity.fromDays({ "2026-05-01": Buffer.from("1234") });
  assert.match(counters.warnings.join(), /"1234".*INCR/);
  assert.deepEqual(Activity.fromDays(days).warnings, []);
});

test("keys cross in batches, whatever their size and letters", () => {
  const day = "2026-05-01";
  const keys = new KeyPattern("{uid}", { epoch: "0001-01-01" });
  const uids = ["__proto__", "用户😀", ...Array.from({ length: 20 }, (_, at) => `u${at}`)];
  for (const [pattern, users] of [
    [keys, uids],
    ["s:{uid}:{yyyyMM}", [...uids, ...Array.from({ length: 9000 }, (_, at) => `😀${at}`)]],
  ]) {
    const dates = users.map(() => day);
    const values = Activity.fromEvents(users, dates, { ids: new IdMap() }).toKeys(pattern);
    assert.equal(Object.keys(values).length, users.length);
    const loader = new Loader(pattern, { start: day, end: day, ids: new IdMap() });
    const wanted = loader.wanted(["daybits:rewards:x", ...Object.keys(values)]);
    loader.add(wanted.map((key) => [key, values[key]]));
    assert.deepEqual(loader.finish().toEvents().uid, users);
    assert.throws(() => loader.finish(), /disposed/);
  }
});

test("events by name, their operators and their saved form", () => {
  const [first, second] = ["2026-05-01", "2026-05-02"];
  const columns = [
    ["ada", "bob", "bob", "cy"],
    [first, first, first, second],
    ["visit", "visit", "buy", "buy"],
  ];
  const { visit, buy } = Activity.byEvent(...columns);
  const uids = (activity) => Activity.load(activity.save()).toEvents().uid;
  assert.deepEqual([visit.and(buy), visit.or(buy), visit.diff(buy)].map(uids), [
    ["bob"],
    ["ada", "bob", "cy"],
    ["ada"],
  ]);
  assert.deepEqual([...visit.funnel([buy], { within: 1 }).column("users")], [2, 1]);
  assert.deepEqual(buy.users(second).column("firstSeen"), [first, second]);
  assert.throws(() => visit.funnel([buy], {}), /within/);
  assert.throws(() => visit.and(new IdMap()), TypeError);
});
