// Worth and debt, holdings and expiry, on one server and on a cluster.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Bitmap, CheckIns, KeyPattern, MemoryStore, SignIns } from "daybits";
import Redis from "ioredis";
import { BOARD_CASES } from "./board-cases.js";
import { KEYS } from "./races.js";
import { live, root, startCluster, startRedis } from "./redis.js";
import {
  each,
  from,
  MAKE_UPS,
  may,
  mays,
  points,
  REWARD_CASES,
  routes,
  runCases,
  sign,
} from "./reward-cases.js";

const WEEKS = "sign:{{{uid}}}:{yyyy}-W{ww}";
const DAY_SECONDS = 86_400;

function siteOf(redis, nodes) {
  const keys = async () => (await Promise.all(nodes.map((node) => node.keys("*")))).flat().sort();
  return {
    redis,
    keys,
    open: (options, pattern = KEYS) =>
      new CheckIns(redis, pattern, { timeout: 120_000, ...options }),
    flush: () => Promise.all(nodes.map((node) => node.flushall())),
    contents: async () => Promise.all((await keys()).map((key) => redis.getBuffer(key))),
    /** As another program would, for user 7. */
    async setDays(dates) {
      for (const { key, offset } of dates.map((date) => new KeyPattern(KEYS).locate(date, 7)))
        await redis.setbit(key, offset, 1);
    },
    async passADay() {
      for (const key of await keys()) {
        const seconds = await redis.ttl(key);
        if (seconds >= 0) await redis.expire(key, seconds - DAY_SECONDS);
      }
    },
  };
}

const REDIS_CASES = {
  async "weekly keys last while a month total needs them"({ open, flush, passADay }) {
    for (const [total, days] of [
      [3, [1, 2, 3, 28, 29, 30]],
      [24, [...from(1, 10), ...from(18, 31)]],
    ]) {
      await flush();
      const c = open({ retentionDays: 14, monthTotals: [total] }, WEEKS);
      const paid = [];
      for (const day of from(1, 31)) {
        for (const { id } of days.includes(day) ? await sign(c, day) : []) {
          paid.push(id);
          await c.markPaid(7, id);
        }
        await passADay();
      }
      assert.deepEqual(paid, [`month_total:${total}:2026-05`]);
    }
  },

  async "marks last while a quota needs them"({ open, passADay }) {
    const rules = { makeupDays: 1, makeupsPerMonth: 1, retentionDays: 7 };
    const c = open({ ...rules, makeupKeys: `makeup:${WEEKS}` }, WEEKS);
    let accepted = 0;
    for (const day of from(2, 32)) {
      accepted += Number((await c.checkIn(7, may(day), { date: may(day - 1) })).accepted);
      await passADay();
    }
    assert.equal(accepted, 1);
  },

  async "a streak outlives the end of retention"({ open, passADay }) {
    const [brief, lasting] = [open({ retentionDays: 30 }), open()];
    for (const day of from(1, 199)) {
      await sign(day < 70 ? brief : lasting, day);
      await passADay();
    }
    assert.equal((await lasting.status(7, may(199))).streak.length, 199);
  },

  async "a long run of long ago is counted, or else doubted"({ open, setDays }) {
    await setDays(mays(...from(-400, -361), 1, 2));
    const { signIns, longest } = await open().status(7, may(2));
    assert.deepEqual([signIns.longestStreak(may(2)).truncated, longest], [true, null]);
    const whole = await open({ lifetime: true }).status(7, may(2));
    assert.deepEqual([whole.total, whole.longest], [42, 40]);
  },

  async "a bit far ahead does not end the streak"({ open, setDays }) {
    await setDays(mays(1, 2, 3, 4, 42));
    assert.equal((await open().status(7, may(4))).streak.length, 4);
  },

  async "200 make-ups at once take turns"({ open, redis }, t) {
    const c = open({ ...MAKE_UPS, makeupDays: 200, points: [1], rewardEvery: 7 });
    const sent = t.mock.method(redis, "sendCommand");
    const makeUps = mays(...from(1, 200)).map((date) => c.checkIn(7, may(201), { date }));
    const earned = each("earned", await Promise.all(makeUps)).flat();
    assert.deepEqual([points(earned), new Set(each("id", earned)).size], [200, 228]);
    assert.ok(sent.mock.callCount() >= 400 && sent.mock.callCount() <= 600);
  },

  async "taking days back clears only that user's DAU bits"({ open, redis, keys }) {
    const c = open({ ...MAKE_UPS, dauKeys: "dau:{yyyy-MM-dd}", points: [1] });
    const usersOn = async (date) => [...new Bitmap(await redis.getBuffer(`dau:${date}`)).offsets()];
    const active = () => Promise.all(mays(1, 2, 3, 40).map(usersOn));
    await sign(c, 1, 2, 40);
    await c.checkIn(7, may(40), { date: may(39) });
    await c.checkIn(8, may(2));
    await c.adjust(7, may(40), "ticket", { sign: mays(3), unsign: mays(2) });
    assert.deepEqual(await active(), [[7], [8], [], [7]]);
    await c.erase(7, may(40));
    assert.deepEqual(await active(), [[], [8], [], []]);
    assert.deepEqual(
      (await keys()).filter((key) => key.includes("{7}")),
      [],
    );
  },
};

const runAll = (t, site) => runCases(t, site, { ...REWARD_CASES, ...REDIS_CASES, ...BOARD_CASES });

test("rewards on one server", live, async (t) => {
  const { redis } = await startRedis(t);
  await runAll(t, siteOf(redis, [redis]));
});

test("rewards on a cluster", live, async (t) => {
  const redis = new Redis.Cluster([{ host: "127.0.0.1", port: await startCluster(t) }]);
  try {
    await redis.ping();
    await runAll(t, siteOf(redis, redis.nodes("master")));
  } finally {
    redis.disconnect();
  }
});

test("the board in memory", async (t) => {
  const open = (options) => new CheckIns(new MemoryStore(), KEYS, options);
  await runCases(t, { open, flush() {} }, BOARD_CASES);
});

test(
  "a client's key prefix holds the board too, and each list of statuses is one command",
  live,
  async (t) => {
    const { redis, path } = await startRedis(t);
    const prefixed = new Redis({ path, keyPrefix: "app:" });
    try {
      const { open, keys } = siteOf(prefixed, [redis]);
      await BOARD_CASES["the board equals a naive model"]({ open });
      assert.deepEqual(
        (await keys()).filter((key) => !key.startsWith("app:")),
        [],
      );
      const [plain, withBoard] = [open(), open({ board: true })];
      for (const uid of [1, 2]) await withBoard.checkIn(uid, may(36));
      const sent = t.mock.method(prefixed, "sendCommand");
      await plain.statuses(["ann", "bob", ...from(1, 48)], may(36));
      await withBoard.statuses([1, 2], may(36));
      assert.equal(sent.mock.callCount(), 2);
    } finally {
      prefixed.disconnect();
    }
  },
);

test("a goal follows frozen weeks and the campaign", () => {
  // 4 May is a Monday.
  const days = SignIns.fromDates(mays(4, 5, 6, 18, 19, 20));
  const frozen = mays(...from(11, 17));
  assert.equal(days.goalStreak(may(21), { days: 3 }).length, 1);
  assert.equal(days.goalStreak(may(21), { days: 3, frozen }).length, 2);
  assert.equal(days.goalStreak(may(21), { days: 3, starts: may(19) }).done, 2);
  assert.equal(days.goalStreak(may(90), { days: 3, frozen, ends: may(24) }).length, 2);
});

test("an id that would reach other keys is refused", async () => {
  const options = { makeupKeys: "sign_makeup_{uid}_{yyyyMM}", makeupDays: 7 };
  const alike = new CheckIns(new MemoryStore(), "sign_{uid}_{yyyyMM}", options);
  await assert.rejects(alike.checkIn("makeup_ada", may(1)), /makeup_ada.*ada.*colon/);
  const tagged = new CheckIns(new MemoryStore(), KEYS, { cluster: true });
  await assert.rejects(tagged.checkIn("}x", may(1)), /}x.*hash tag/);
});

test("amounts are an object or a Map, and come back through the rules", async () => {
  const open = (rules) => new CheckIns(new MemoryStore(), KEYS, rules);
  const bare = Object.assign(Object.create(null), { 1: 9 });
  for (const milestones of [{ 1: 9 }, bare, new Map([[1, 9]]), new Map([["1", 9]])]) {
    const { earned, status } = await open({ milestones }).checkIn(7, may(1));
    assert.deepEqual([points(earned), status.rules.milestones], [9, { 1: 9 }]);
    assert.equal(points(await sign(open(JSON.parse(JSON.stringify(status.rules))), 1)), 9);
    assert.equal(points(SignIns.fromDates([]).checkIn(may(1), may(1), status.rules).earned), 9);
  }
  for (const milestones of [[1], new Set([1]), Uint32Array.of(1)])
    assert.deepEqual((await open({ milestones }).status(7, may(1))).rules.milestones, [1]);
  for (const milestones of [{ week: 5 }, { 3: -5 }, { 3: "5" }, { 1.5: 5 }])
    assert.throws(() => open({ milestones }), /milestones/, JSON.stringify(milestones));
});

test("the handler's body is the one that Python's to_json gives", async (t) => {
  const rules = { points: [1, 2], milestones: { 2: 20, 5: 50 }, makeupCards: true };
  const c = new CheckIns(new MemoryStore(), KEYS, { ...MAKE_UPS, ...rules, lifetime: true });
  const changes = { cards: 2, freezes: 1, sign: mays(1), excuse: mays(2), rewards: false };
  await c.adjust(7, may(3), "a", changes);
  // Python's `to_json` has no request, and so none of what only the routes say.
  const [, { paid, user, ...body }] = await routes(t, c)({});
  assert.deepEqual([paid, typeof user, body.status.claim], [[], "string", []]);
  for (const name of ["claim", "coming", "makeUps", "months"]) delete body.status[name];
  for (const name of ["signIns", "madeUp", "excused"])
    body.status[name] = SignIns.fromJSON(body.status[name]).dates();
  assert.deepEqual(body, JSON.parse(readFileSync(`${root}/tests/rewards-body.json`)));
});
