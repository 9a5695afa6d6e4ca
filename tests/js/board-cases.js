// The board and statuses, as every store must give them.

import assert from "node:assert/strict";
import { from, MAKE_UPS, may, mays } from "./reward-cases.js";

/** In the order of their bytes, which is a board's order for ties. */
const UIDS = ["10", "9", "Ann", "ann", "bob", "o'n\\e?$1", "é", "用户", "😀"];

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

function seeded(seed) {
  return (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
}

/** Walks back from today, which may still be signed. */
function standing({ signed, excused }, today) {
  let streak = 0;
  for (let day = today; signed.has(day) || excused.has(day) || day === today; day--)
    streak += Number(signed.has(day));
  const isAtRisk = streak > 0 && !signed.has(today) && !excused.has(today);
  return { streak, total: signed.size, isAtRisk };
}

function naiveBoard(standings, by) {
  const rows = standings.map((user) => ({ uid: user.uid, value: user[by] }));
  const ahead = ({ value }) => rows.filter((other) => other.value > value).length;
  const ranked = rows.filter((row) => row.value).map((row) => ({ rank: ahead(row) + 1, ...row }));
  return ranked.sort((one, other) => one.rank - other.rank);
}

async function actAtRandom(c, { uid, signed, excused }, today, draw) {
  const [action, past, future] = [draw(30), today - 1 - draw(4), today + 1 + draw(3)];
  const adjust = (changes) => c.adjust(uid, may(today), `on-${today}`, changes);
  if (action === 0) {
    await c.erase(uid, may(today));
    signed.clear();
    excused.clear();
  } else if (action < 4) {
    await adjust({ excuse: mays(future) });
    excused.add(future);
  } else if (action < 6) {
    await adjust({ unsign: mays(past) });
    signed.delete(past);
  } else if (action < 9 && !excused.has(past)) {
    await c.checkIn(uid, may(today), { date: may(past) });
    signed.add(past);
  } else if (action < 28 && !excused.has(today)) {
    await c.checkIn(uid, may(today));
    signed.add(today);
  }
}

async function compareBoards(c, users, today, draw) {
  const standings = users.map((user) => ({ uid: user.uid, ...standing(user, today) }));
  for (const by of ["streak", "total"]) {
    const [rows, top, uid] = [naiveBoard(standings, by), 1 + draw(12), UIDS[draw(UIDS.length)]];
    assert.deepEqual(await c.leaderboard(may(today), { top, by }), rows.slice(0, top));
    const rank = rows.find((row) => row.uid === uid)?.rank ?? null;
    assert.equal(await c.rank(uid, may(today), { by }), rank);
  }
  const atRisk = naiveBoard(
    standings.filter((user) => user.isAtRisk),
    "streak",
  );
  assert.deepEqual(
    await collect(c.atRisk(may(today))),
    atRisk.map((row) => row.uid),
  );
}

export const BOARD_CASES = {
  async "the board equals a naive model"({ open }) {
    const [c, draw] = [open({ ...MAKE_UPS, board: true }), seeded(7)];
    const users = UIDS.map((uid) => ({ uid, signed: new Set(), excused: new Set() }));
    for (const today of from(20, 36)) {
      await compareBoards(c, users, today, draw);
      for (const user of users) await actAtRandom(c, user, today, draw);
    }
    assert.deepEqual(await c.leaderboard(may(50)), []);
  },

  async "statuses are each user's status"({ open }) {
    const c = open({ ...MAKE_UPS, points: [1, 2], lifetime: true });
    await c.adjust(1, may(3), "long", { sign: mays(...from(-100, 3)), cards: 2 });
    await c.checkIn("Ann", may(3), { date: may(2) });
    const uids = [1, "nobody", "Ann", "ann", 1n];
    const statuses = await c.statuses(new Set(uids), may(3));
    assert.deepEqual(
      statuses.map(({ streak }) => streak.length),
      [104, 0, 1, 0, 104],
    );
    const alone = await Promise.all(uids.map((uid) => c.status(uid, may(3))));
    assert.equal(JSON.stringify(statuses), JSON.stringify(alone));
    assert.deepEqual(statuses[2].madeUp.dates(), mays(2));
    assert.deepEqual(await c.statuses([], may(3)), []);
  },

  async "a bad question about the board is refused"({ open }) {
    await assert.rejects(open().leaderboard(may(1)), /option board/);
    await assert.rejects(collect(open().atRisk(may(1))), /option board/);
    const c = open({ board: true });
    await assert.rejects(c.leaderboard(may(1), { top: 0 }), { kind: "range" });
    await assert.rejects(c.leaderboard(may(1), 5), TypeError);
    await assert.rejects(c.rank(7, may(1), { by: "longest" }), /streak.*total/);
    await assert.rejects(c.statuses("ann", may(1)), TypeError);
    await assert.rejects(c.statuses(from(0, 1000), may(1)), { kind: "limit" });
  },
};
