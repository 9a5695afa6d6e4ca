// Two tabs against a real handler, over a network that delays, loses and reorders. Whenever it
// settles, each tab shows what the store holds. Set SEEDS to try more.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore } from "daybits";
import { openCalendar, pause } from "./page.js";

const DAY = 864e5;
const iso = (time) => new Date(time).toISOString().slice(0, 10);
const shift = (date, days) => iso(Date.parse(date) + days * DAY);
const within = (month, days) => days.dates().filter((date) => date.startsWith(month));
const amounts = (rewards) => rewards.map(({ id, points }) => `${id} ${points}`).sort();

function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (...all) => all[below(all.length)] };
}

function randomRules({ pick }) {
  return {
    makeupKeys: "m:{uid}:{yyyyMM}",
    makeupDays: pick(7, 40),
    ...pick({}, { makeupsPerMonth: 2 }),
    ...pick({}, { makeupCards: true }),
    ...pick({}, { rewardEvery: 1 }, { rewardEvery: 3 }),
    ...pick({}, { milestones: { 2: 20, 5: 50 }, milestonesOnce: pick(true, false) }),
    ...pick({}, { points: [1, 2, 7], pointsEnd: pick("hold", "repeat") }),
    ...pick({}, { monthTotals: { 2: 30, 9: 90 } }, { monthTotals: { 1: 10, 12: 99 } }),
    ...pick({}, {}, { reset: "week" }, { reset: "month" }),
    ...pick({}, {}, { freezeEvery: 2, maxFreezes: 2 }, { restDays: ["sun"] }, { forgive: 1 }),
    ...pick({}, {}, { starts: "2026-04-01" }, { starts: "2026-04-22", ends: "2026-05-03" }),
    lifetime: pick(true, false),
  };
}

class World {
  now = Date.parse("2026-04-28T12:00Z");
  user = 1;
  /** Requests and replies that are on their way. */
  packets = [];
  /** What each user has been paid. */
  ledger = [];
  orders = 0;

  constructor(seed, seen) {
    Object.assign(this, dice(seed), { seen });
    this.rules = randomRules(this);
    this.claim = this.pick([], ["month_total"], ["month_total", "milestone"]);
    this.checkIns = new CheckIns(new MemoryStore(), "s:{uid}:{yyyyMM}", this.rules);
    this.handle = checkInHandler(this.checkIns, {
      user: (request) => request.headers.get("cookie") || null,
      pay: (uid, reward) => this.ledger.push({ ...reward, uid: Number(uid) }),
      claim: this.claim,
    });
  }

  get today() {
    return iso(this.now);
  }

  openTab() {
    const { pick } = this;
    const range = { view: "range", ...(!this.rules.starts && { days: 60 }) };
    const view = pick({}, {}, { view: "week" }, { view: "strip" }, range);
    const goal = pick({}, { goalDays: 2, goalPeriod: pick("week", "month") });
    const fetch = (url, init) =>
      new Promise((resolve, reject) => {
        const headers = { ...init.headers, cookie: `${this.user ?? ""}` };
        const request = new Request(url, { method: init.method, body: init.body, headers });
        this.packets.push({ request, resolve, reject });
      });
    return openCalendar({ src: "http://localhost/", fetch, ...view, ...goal });
  }

  /** Moves one packet on. A request that the page has given up on may still arrive. */
  async move(isLost) {
    const [packet] = this.packets.splice(this.below(this.packets.length), 1);
    if (!packet) return;
    if (isLost) packet.reject(new Error("lost"));
    else if (packet.reply) packet.resolve(packet.reply);
    if (!packet.reply && (!isLost || this.below(2)))
      this.packets.push({ ...packet, reply: await this.handle(packet.request) });
    await pause();
  }

  async drain() {
    await pause();
    for (let moves = 0; this.packets.length; moves++) {
      assert.ok(moves < 200, "the requests never end");
      await this.move();
    }
  }

  async adjust() {
    const { pick, below, today } = this;
    const day = [shift(today, -below(8))];
    const changes = [{ cards: 1 }, { freezes: 1 }, { sign: day }, { unsign: day }, { excuse: day }];
    // A day outside the campaign is refused.
    await this.checkIns
      .adjust(this.user ?? 1, today, ++this.orders, pick(...changes))
      .catch(Object);
  }

  turnPage(tab) {
    tab.anchor = this.pick(undefined, "2026-03-10", "2026-04-20", "2026-05-02", "2026-06-01");
    tab.session.turnPage();
  }

  act(tab) {
    const { facts, cells } = tab.view.layout;
    const claim = facts.unpaid?.[0]?.id;
    const open = cells.filter(({ state }) => state === "can_make_up");
    const moves = [
      () => tab.actions.start({}),
      () => tab.actions.checkIn((open.at(-1 - this.below(3)) ?? this.pick(...cells)).date),
      () => claim && tab.actions.start({ claim }),
      () => tab.actions.answer(this.below(4) > 0),
      () => tab.view.canRetry && tab.actions.retry(),
      () => this.turnPage(tab),
    ];
    this.pick(...moves)();
  }

  /** Random events. It gives whether anything happened that the first tab cannot know of. */
  async storm(tabs) {
    const isAlone = this.below(2);
    for (let step = 0; step < 14; step++) {
      const event = this.below(isAlone ? 10 : 15);
      if (event < 4) this.act(tabs[0]);
      else if (event < 10) await this.move(event === 9);
      else if (event < 12) this.act(tabs[1]);
      else if (event === 12) await this.adjust();
      else if (event === 13) this.now += DAY;
      else this.user = this.pick(1, 1, 2, null);
      await pause();
    }
    return !isAlone;
  }

  /** One action from a settled page. It must pay what was promised, and be announced once. */
  async keepPromise(tab) {
    const { facts, today, cells } = tab.view.layout;
    const isShown = ({ date }) => cells.some((cell) => cell.date === date);
    const offers = [
      ...facts.coming.filter(({ date }) => date === today),
      ...facts.makeUps.filter(isShown).slice(-2),
      ...facts.unpaid.slice(0, 1).map((reward) => ({ claim: reward.id, earned: [reward] })),
    ];
    const offer = this.pick(...offers);
    if (!offer) return;
    const [paidBefore, toldBefore] = [this.ledger.length, tab.rewards.length];
    const { claim, date, earned } = offer;
    if (claim) tab.actions.start({ claim });
    else tab.actions.checkIn(date);
    await pause();
    while (this.packets[0]?.request.method === "GET") await this.move();
    assert.deepEqual(tab.view.question, offer.costsCard ? { date, cards: facts.cards } : undefined);
    if (offer.costsCard) tab.actions.answer(true);
    await pause();
    await this.move();
    const isLost = this.below(2);
    await this.move(isLost);
    await this.drain();

    const atOnce = earned.filter(({ kind }) => claim || !this.claim.includes(kind));
    assert.deepEqual(amounts(this.ledger.slice(paidBefore)), amounts(atOnce), "paid");
    assert.deepEqual(amounts(tab.rewards.slice(toldBefore)), amounts(atOnce), "announced");
    const { label, earned: said } = tab.view.message;
    const expected = claim ? "claimed" : date === today ? "signed" : "madeUp";
    assert.deepEqual([label, amounts(said)], [expected, amounts(atOnce)]);
    if (date) assert.equal(tab.view.standing.streak.length, offer.length);
    if (atOnce[0]) this.seen.add(`${expected} ${isLost ? "lost" : "heard"}`);
    if (offer.costsCard) this.seen.add("card");
  }

  async compare({ view, session, settings, firstSaidTo }) {
    const { layout, standing, message } = view;
    if (!this.user) {
      assert.deepEqual([message.label, session.days.dates()], ["signedOut", []]);
      return this.seen.add("signed out");
    }
    const { today, rules } = this;
    const all = { start: "2026-01-01", end: "2026-12-31" };
    const truth = await this.checkIns.status(this.user, today, all);
    const { signIns, madeUp, excused, cards, freezes } = truth;
    const known = { ...truth.rules, madeUp, excused, cards, freezes, grace: true };
    for (const { date, state } of layout.cells) {
      const cell = signIns.rangeGrid(date, date, today, known).weeks[0].find(Boolean);
      const isHoliday = cell.state === "future" && excused.dates().includes(date);
      const offersNothing = cell.state === "can_make_up" && layout.isHeatmap;
      assert.equal(state, isHoliday ? "frozen" : offersNothing ? "missed" : cell.state, date);
    }
    assert.deepEqual([standing.streak, standing.nextReward], [truth.streak, truth.nextReward]);
    for (const name of ["today", "cards", "freezes", "total", "longest", "unpaid"])
      assert.deepEqual(layout.facts[name], truth[name], name);
    if (layout.goal) {
      const { goalDays: days, goalPeriod: period } = settings;
      const { starts, ends } = rules;
      const goal = signIns.goalStreak(today, {
        days,
        period,
        starts,
        ends,
        frozen: excused.dates(),
      });
      assert.deepEqual(
        [layout.goal.length, layout.goal.done, layout.goal.truncated],
        [goal.length, goal.done, false],
      );
    }
    this.compareMonth(layout, truth);

    const { user } = session.state;
    assert.equal(firstSaidTo.get(message) ?? user, user, "the message is another user's");
    const isSigned = signIns.dates().includes(message?.date);
    assert.ok(!["pending", "loadFailed", "signedOut"].includes(message?.label), message?.label);
    if (
      message?.label === "failed" &&
      session.state.doubts.some(({ date, claim }) => !claim && date === message.date)
    )
      assert.ok(!isSigned, "it says that a check-in failed, which got through");
  }

  compareMonth({ month, facts, makeupsLeft }, truth) {
    const { makeupsPerMonth, monthTotals = {}, starts = "", ends = "9" } = this.rules;
    if (month > this.today || month < starts.slice(0, 7) || month > ends) return;
    const used = within(month, truth.madeUp).length;
    if (makeupsPerMonth) assert.equal(makeupsLeft, Math.max(makeupsPerMonth - used, 0), "quota");
    const chests = Object.entries(monthTotals).map(([days, points]) => {
      const isIt = ({ id }) => id === `month_total:${days}:${month}`;
      if (truth.unpaid.some(isIt)) return `claimable ${points}`;
      const isPaid = this.ledger.some((reward) => reward.uid === this.user && isIt(reward));
      return `${isPaid ? "claimed" : "locked"} ${points}`;
    });
    const shown = facts.months.find((one) => one.month === month);
    assert.deepEqual(
      [shown.signed, shown.chests.map(({ state, points }) => `${state} ${points}`)],
      [within(month, truth.signIns).length, chests],
    );
  }

  /** Nothing is announced that was not paid, nor more often. */
  compareRewards({ rewards }) {
    const paid = amounts(this.ledger);
    for (const reward of amounts(rewards)) {
      assert.ok(paid.includes(reward), `${reward} was announced and not paid`);
      paid.splice(paid.indexOf(reward), 1);
    }
  }

  async run() {
    for (let day = 0; day < 25; day++) {
      const date = shift(this.today, day - 25);
      if (this.below(4)) await this.checkIns.checkIn(1, date);
      else if (this.below(3) === 0) await this.checkIns.checkIn(1, date, { date: shift(date, -2) });
    }
    const tabs = [this.openTab(), this.openTab()];
    const [tab] = tabs;
    for (let round = 0; round < 6; round++) {
      const isBehind = await this.storm(tabs);
      await this.drain();
      // A write that lands after the page has given up and read again is also news from outside.
      if (isBehind || tab.session.state.doubts[0]) void tab.actions.refresh();
      await this.drain();
      if (tab.view.message?.label === "loadFailed") tab.actions.retry();
      else if (tab.session.state.failed[0]) tab.session.turnPage();
      await this.drain();
      await this.compare(tab);
      if (this.user) {
        await this.keepPromise(tab);
        await this.compare(tab);
        this.turnPage(tab);
        await this.drain();
        await this.compare(tab);
      }
      for (const each of tabs) this.compareRewards(each);
    }
  }
}

test("whenever the network settles, the page shows what the server holds", async (t) => {
  let world;
  t.mock.method(Date, "now", () => world.now);
  const seen = new Set();
  const failures = [];
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 25); seed++) {
    world = new World(seed, seen);
    await world.run().catch(({ stack }) => failures.push(`seed ${seed}: ${stack.slice(0, 700)}`));
  }
  assert.equal(failures.length, 0, `${failures.length} failed\n${failures.slice(0, 8).join("\n")}`);
  const cases = ["signed", "madeUp", "claimed"].flatMap((how) => [`${how} lost`, `${how} heard`]);
  for (const name of [...cases, "card", "signed out"]) assert.ok(seen.has(name), name);
});
