// Keys that bitmapist and Java wrote. tests/cases/layouts.json has the rules.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Activity, CheckIns, fetchStreak, inspect, KeyPattern, Loader, readRdb } from "daybits";
import Redis from "ioredis";
import { live, root, startRedis } from "./redis.js";

const file = readFileSync(`${root}/tests/wild/keys.rdb`);
const truth = JSON.parse(readFileSync(`${root}/tests/wild/events.json`));
const DAYS = "trackist_{event}_{yyyy}-{M}-{d}";
const spring = new KeyPattern("sign:{uid}:{yyyyMM}", { serializer: "java" });
const sorted = (pairs) => pairs.map(String).sort();

function assertEvents(activity, expected) {
  const { uid, date } = activity.toEvents();
  assert.deepEqual(sorted(date.map((day, row) => [uid[row], day])), sorted(expected));
}

test("every event in one pass, from a file or a scan", () => {
  const loader = new Loader(`${DAYS}-{H}`);
  loader.add([...readRdb(file)].filter(([key]) => loader.wanted([key]).length > 0));
  for (const found of [Activity.byEvent(file, DAYS), loader.finishByEvent()]) {
    assert.deepEqual(Object.keys(found), ["sign_up", "song:played"]);
    for (const [name, activity] of Object.entries(found)) assertEvents(activity, truth[name]);
  }
});

test("a pattern with no event is refused before the file is read", () => {
  assert.throws(() => Activity.byEvent(Uint8Array.of(0), "dau:{yyyyMMdd}"), /to load by event/);
});

test("what inspect finds loads", () => {
  const families = inspect(file);
  assert.equal(families.length, 9);
  for (const { pattern, keys, start, end } of families) {
    const activity = Activity.fromRdb(file, keys, { start, end });
    const expected = truth[Object.keys(truth).find((name) => pattern.includes(name)) ?? "java"];
    assert.equal(activity.countAny(start, end), new Set(expected.map(([uid]) => uid)).size);
    if (activity.period === "day") assertEvents(activity, expected);
  }
  assert.throws(() => inspect(file.subarray(0, 999)), { kind: "corrupt" });
  assert.throws(() => inspect(file, { database: 1 }), /it takes db/);
});

test("check-ins write the names that Java does", live, async (t) => {
  const redis = new Redis((await startRedis(t)).path);
  t.after(() => redis.disconnect());
  const checkIns = new CheckIns(redis, spring);
  for (const [uid, date] of truth.java) await checkIns.checkIn(uid, date);

  const theirs = new Map([...readRdb(file)].filter(([key]) => key[0] === 0xac));
  for (const [key, value] of theirs) assert.deepEqual(await redis.getBuffer(key), value);
  const { keys, start, end } = inspect(file).find((family) => family.keys.serializer);
  assert.deepEqual(Activity.fromRdb(file, keys, { start, end }).toKeys(spring), theirs);
  const streak = await fetchStreak((key) => redis.getBuffer(key), spring, end, {
    uid: "😀",
    grace: true,
  });
  assert.deepEqual(streak, (await checkIns.status("😀", end)).streak);
});
