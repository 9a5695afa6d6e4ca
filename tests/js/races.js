// Check-ins that race, for the tests of every store and client.

import assert from "node:assert/strict";
import { CheckIns } from "daybits";

export const KEYS = "sign:{{{uid}}}:{yyyyMM}";
export const OPTIONS = {
  makeupKeys: "makeup:{{{uid}}}:{yyyyMM}",
  dauKeys: "dau:{yyyy-MM-dd}",
  retentionDays: 400,
  rewardEvery: 7,
  makeupDays: 20,
  makeupsPerMonth: 3,
};
export const SQL_OPTIONS = { ...OPTIONS, dauKeys: null, retentionDays: null, timeout: 60_000 };
export const may = (day) => `2026-05-${String(day).padStart(2, "0")}`;

/** Each race is spread over all the clients. A round takes three users, from user 1 on. */
export async function race(clients, rounds = 10, options = OPTIONS) {
  const all = clients.map((client) => new CheckIns(client, KEYS, options));
  let uid = 0;
  for (let round = 0; round < rounds; round++) {
    for (const [signed, requests, accepted, rewards] of [
      [[10, 11, 12, 15, 16], [13, 14, 14, 13], 2, 1],
      [[15, 16, 17, 18, 19], [20, 21, 21, 20], 2, 1],
      [[], [2, 3, 4, 5, 6, 7], 3, 0],
    ]) {
      uid += 1;
      for (const day of signed) await all[0].checkIn(uid, may(day));
      const outcomes = await Promise.all(
        requests.map((day, at) => all[at % all.length].checkIn(uid, may(21), { date: may(day) })),
      );
      const earned = outcomes.flatMap((outcome) => outcome.earned);
      assert.equal(outcomes.filter((outcome) => outcome.accepted).length, accepted);
      assert.equal(earned.length, rewards);
      assert.deepEqual((await all.at(-1).status(uid, may(21))).unpaid, earned);
      for (const { id } of earned) {
        const paid = await Promise.all([all[0].markPaid(uid, id), all.at(-1).markPaid(uid, id)]);
        assert.deepEqual(paid.sort(), [false, true]);
      }
    }
  }
}
