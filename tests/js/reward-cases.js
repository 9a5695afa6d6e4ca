// Worth, debt and holdings, as every store must keep them.

import assert from "node:assert/strict";
import { checkInHandler } from "daybits";
import { KEYS } from "./races.js";

export const MAKE_UPS = { makeupKeys: `makeup:${KEYS}`, makeupDays: 7 };

/** A day of May 2026, or one that is counted on from it. */
export const may = (day) => new Date(Date.UTC(2026, 4, day)).toISOString().slice(0, 10);
export const mays = (...days) => days.map(may);
export const from = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, at) => first + at);
export const points = (rewards) => rewards.reduce((sum, reward) => sum + reward.points, 0);
export const each = (field, items) => items.map((item) => item[field]);

/** Checks user 7 in on each day, and gives all that it earned. */
export async function sign(checkIns, ...days) {
  const earned = [];
  for (const day of days) earned.push(...(await checkIns.checkIn(7, may(day))).earned);
  return earned;
}

export const REWARD_CASES = {
  async "a make-up pays the points of the run that it joins"({ open }) {
    const table = [5, 5, 10, 10, 15, 15, 50];
    const c = open({
      ...MAKE_UPS,
      points: table,
      milestones: { 30: 200 },
      monthTotals: { 14: 60 },
    });
    assert.equal(points(await sign(c, 1, 2, 3, 4, 5, 6, 8, 9)), 70);
    const { earned, status } = await c.checkIn(7, may(9), { date: may(7) });
    assert.deepEqual(
      [each("kind", earned), points(earned), status.nextPoints],
      [["points"], 50, 10],
    );
    const others = (await sign(c, ...from(10, 30))).filter(({ kind }) => kind !== "points");
    assert.deepEqual(each("points", others), [60, 200]);
  },

  async "an adjustment is made once"({ open, keys }) {
    const [c, today] = [open({ points: [1, 2, 3] }), may(5)];
    await sign(c, 1, 5);
    await c.adjust(7, today, "holiday", { excuse: new Set(mays(9)) });
    for (const isFirst of [true, false]) {
      const bought = await c.adjust(7, today, "order-17", { cards: 2, freezes: 1 });
      assert.deepEqual(
        [bought.applied, bought.status.cards, bought.status.freezes],
        [isFirst, 2, 1],
      );
      const days = { sign: mays(2, 4), unsign: mays(1), excuse: mays(3), unexcuse: mays(9) };
      const { applied, earned, status } = await c.adjust(7, today, "ticket-9", {
        ...days,
        rewards: true,
      });
      // Two runs of one day were worth 2, and a run of three is worth 6.
      assert.deepEqual([applied, points(earned)], [isFirst, isFirst ? 4 : 0]);
      assert.deepEqual(status.signIns.dates(), mays(2, 4, 5));
      assert.deepEqual([status.excused.dates(), status.aliveUntil], [mays(3), may(7)]);
    }
    assert.deepEqual(
      [await c.erase(7, today), await c.erase(7, today), await keys()],
      [true, false, []],
    );
  },

  async "a late server loses no reward"({ open }) {
    assert.deepEqual(each("at", await sign(open({ rewardEvery: 7 }), ...from(1, 6), 8, 7)), [7]);
  },

  async "a late server doubles no reward"({ open }) {
    const c = open({ ...MAKE_UPS, rewardEvery: 7 });
    await sign(c, 1, 2, 3, 5, 6, 8);
    await c.checkIn(7, may(7), { date: may(4) });
    assert.deepEqual(each("at", (await c.checkIn(7, may(8), { date: may(7) })).unpaid), [7]);
  },

  async "make-ups cannot farm a milestone"({ open, flush }) {
    for (const milestonesOnce of [false, true]) {
      await flush();
      const c = open({ ...MAKE_UPS, milestones: [7], milestonesOnce });
      for (const day of from(1, 31).filter((day) => day % 8)) {
        await sign(c, day);
        if ([15, 23, 31].includes(day)) await c.checkIn(7, may(day), { date: may(day - 7) });
      }
      const { streak, unpaid } = await c.status(7, may(31));
      assert.deepEqual([streak.length, unpaid.length], [31, milestonesOnce ? 1 : 2]);
    }
  },

  async "an excused day pays at once"({ open }) {
    const c = open({ milestones: [3] });
    assert.deepEqual(await sign(c, 1, 2, 4), []);
    const { earned } = await c.adjust(7, may(4), "sick", { excuse: mays(3) });
    assert.deepEqual(each("at", earned), [3]);
  },

  async "a month total has one id"({ open, flush }) {
    const c = open({ monthTotals: [2] });
    const earned = await sign(c, 1, 2);
    await c.adjust(7, may(2), "undo", { unsign: mays(2) });
    assert.deepEqual([each("id", earned), await sign(c, 3)], [["month_total:2:2026-05"], []]);
    await flush();
    assert.deepEqual(await sign(c, 1, 3), earned);
  },

  async "a spent freeze outlives its rule"({ open }) {
    await sign(open({ freezeEvery: 3, maxFreezes: 1 }), 1, 2, 3, 5, 6, 7);
    const status = await open({ freezeEvery: 7, maxFreezes: 1 }).status(7, may(7));
    assert.equal(status.streak.length, 6);
  },

  async "a refused write does not hold up the next"({ open }) {
    const c = open();
    const writes = [-1, 2].map((cards) => c.adjust(7, may(1), `${cards}`, { cards }));
    const [refused, done] = await Promise.allSettled(writes);
    assert.deepEqual([refused.reason.kind, done.value.status.cards], ["range", 2]);
  },

  async "a bad adjustment changes nothing"({ open, contents, redis }) {
    const c = open({ points: [1], retentionDays: redis && 30 });
    await c.adjust(7, may(3), "start", { cards: 1, sign: mays(1) });
    const before = await contents();
    for (const [id, changes, says] of [
      ["", {}, /id is 1 to 128 bytes/],
      [{ cards: 1 }, undefined, TypeError],
      ["a", { cards: -2, sign: mays(2) }, /has 1 cards/],
      ["a", { freezes: -1, cards: 1 }, /has 0 freezes/],
      ["a", { cards: 1.5 }, /cards/],
      ["a", { cards: Number.NaN }, /cards/],
      ["a", { cards: 2 ** 31 }, /cards/],
      ["a", { card: 1 }, /cards/],
      ["a", { sign: mays(2, 4) }, /sign has 2026-05-04, which is after today/],
      ["a", { sign: may(2) }, TypeError],
      ["a", { sign: mays(2), unsign: mays(2) }, /both sign and unsign/],
      ["a", { excuse: mays(4000) }, /excuse has .* ten years/],
      ...(redis ? [["a", { sign: mays(-100) }, /may have expired/]] : []),
      ["a", { rewards: "no" }, TypeError],
    ])
      await assert.rejects(c.adjust(7, may(3), id, changes), says, JSON.stringify(changes));
    assert.deepEqual(await contents(), before);
  },

  async "the handler pays a whole backlog, from a small record"({ open, contents }, t) {
    const c = open({ rewardEvery: 1 });
    const { earned } = await c.adjust(7, may(3), "year", { sign: mays(...from(-362, 3)) });
    assert.ok(Math.max(...each("length", await contents())) < 3000);
    const paid = [];
    const ask = routes(t, c, (_, { id }) => paid.push(id));
    for (let before; before !== paid.length; await ask()) before = paid.length;
    assert.deepEqual([paid.length, paid.sort()], [366, each("id", earned).sort()]);
  },

  async "the handler takes the quota, then a card, and then says no_cards"({ open }, t) {
    const c = open({ ...MAKE_UPS, makeupsPerMonth: 1, makeupCards: true });
    await c.adjust(7, may(3), "order", { cards: 1 });
    const ask = routes(t, c);
    const replies = [];
    for (const date of mays(0, -1, -2)) {
      const [code, { reason, status }] = await ask({ date });
      replies.push(`${code} ${reason} ${status.cards}`);
    }
    assert.deepEqual(replies, ["200 null 1", "200 null 0", "409 no_cards 0"]);
  },
};

/** User 7's requests on 3 May. One with a body is a POST. */
export function routes(t, checkIns, pay) {
  t.mock.method(Date, "now", () => Date.parse("2026-05-03T12:00Z"));
  const handle = checkInHandler(checkIns, { timeZone: "UTC", user: () => 7, pay });
  return async (body) => {
    const headers = { "content-type": "application/json" };
    const init = body && { method: "POST", headers, body: JSON.stringify(body) };
    const reply = await handle(new Request("http://localhost/", init));
    return [reply.status, await reply.json()];
  };
}

/** Runs each case on an empty store. */
export async function runCases(t, site, cases) {
  for (const [name, run] of Object.entries(cases)) {
    await site.flush();
    await t.test(name, (t) => run(site, t));
  }
}
