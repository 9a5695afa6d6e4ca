// The element's behaviour, case by case, with no DOM. page-model.test.js tries it at random.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore, SignIns } from "daybits";
import { openCalendar, pause, readSetting, textsOf } from "./page.js";

const [yesterday, today] = ["2026-05-12", "2026-05-13"];
const noDays = `${SignIns.fromDates([])}`;
const withOwnRoutes = (listeners) =>
  openCalendar({ today, signIns: noDays, makeupDays: 7, rewardEvery: 1 }, listeners);
const said = ({ view: { message } }) => message?.text ?? message?.label;
const stateOf = (page, day) => page.view.layout.cells.find(({ date }) => date === day).state;

async function tap(page, ...dates) {
  for (const date of dates) page.actions.checkIn(date);
  await pause();
}

/** `site.instead` answers in the handler's place. */
async function withSrc(t, settings, rules) {
  t.mock.method(Date, "now", () => Date.parse(`${today}T12:00Z`));
  const site = { user: 7, told: [] };
  const checkIns = new CheckIns(new MemoryStore(), "s:{uid}:{yyyyMM}", rules);
  const handle = checkInHandler(checkIns, {
    user: () => site.user,
    pay() {},
    claim: ["month_total"],
  });
  const fetch = async (url, init) => site.instead?.(init) ?? handle(new Request(url, init));
  const page = openCalendar(
    { src: "http://localhost/", fetch, ...settings },
    { status: ({ user }) => site.told.push(user) },
  );
  await pause();
  return Object.assign(site, { page, handle, checkIns });
}

test("a second tap waits its turn, and a double click asks once", async () => {
  const sent = [];
  const page = withOwnRoutes({ checkin: ({ date }) => sent.push(date) });
  await tap(page, today, today, yesterday);
  assert.deepEqual([sent, stateOf(page, yesterday)], [[today, yesterday], "made_up"]);
});

test("own routes fail in ten seconds, and a second try learns of the reward once", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const answers = [new Promise(() => {}), { accepted: false, reason: "already_signed" }];
  const page = withOwnRoutes({ checkin: () => answers.shift() });
  await tap(page, today);
  t.mock.timers.tick(10_000);
  await pause();
  assert.deepEqual([said(page), page.view.canRetry], ["failed", false]);
  await tap(page, today);
  await tap(page, today);
  assert.deepEqual([said(page), page.rewards.length], ["signed", 1]);
});

test("the app refuses in its own words", async (t) => {
  for (const [answer, words] of [
    [{ accepted: false, reason: "constructor" }, "constructor"],
    [{ accepted: false, reason: "quota", message: "Members only" }, "Members only"],
    [Response.json({ message: "Verify your phone" }, { status: 403 }), "Verify your phone"],
    [Response.json({ message: "A stack trace" }, { status: 500 }), "failed"],
  ]) {
    const page = withOwnRoutes({ checkin: () => answer });
    await tap(page, today);
    await pause();
    assert.deepEqual([said(page), stateOf(page, today)], [words, "today"]);
  }
  for (const [beforecheckin, words] of [[() => false], [({ refuse }) => refuse("No"), "No"]]) {
    const page = withOwnRoutes({ beforecheckin, checkin: assert.fail });
    await tap(page, today);
    assert.deepEqual([said(page), stateOf(page, today)], [words, "today"]);
  }
  const site = await withSrc(t);
  site.instead = ({ body }) => body && Response.json({ reason: "Banned" }, { status: 403 });
  await tap(site.page, today);
  assert.deepEqual([said(site.page), site.page.view.message.kind], ["Banned", "refused"]);
});

test("another user's token drops the days and the message", async (t) => {
  const site = await withSrc(t, { headers: { "Content-Type": "application/json" } });
  await tap(site.page, today);
  assert.equal(said(site.page), "signed");
  for (const [user, words] of [[8], [null, "signedOut"], [8]]) {
    site.user = user;
    await site.page.actions.refresh();
    assert.deepEqual([said(site.page), site.page.session.days.dates()], [words, []]);
  }
});

const MAKEUPS = { makeupKeys: "m:{uid}:{yyyyMM}", makeupDays: 20 };

test("a tap that was meant for one account does nothing to the next", async (t) => {
  const site = await withSrc(t, {}, { ...MAKEUPS, makeupCards: true });
  const { page, checkIns } = site;
  for (const user of [7, 8, 9]) await checkIns.adjust(user, today, "gift", { cards: user });
  await tap(page, yesterday);
  assert.deepEqual(page.view.question, { date: yesterday, cards: 7 });
  for (const [user, act] of [
    [8, () => page.actions.answer(true)],
    [9, () => page.actions.checkIn(today)],
  ]) {
    site.user = user;
    act();
    await pause();
    const { cards, signIns } = await checkIns.status(user, today);
    assert.deepEqual([cards, signIns.dates(), said(page)], [user, [], undefined]);
    assert.deepEqual(textsOf(page, "cards"), [`Make-up cards: ${user}`]);
  }
  await tap(page, today);
  assert.equal(said(page), "signed");
});

test("the app hears of each status, and whose it is", async (t) => {
  const site = await withSrc(t);
  await tap(site.page, today);
  for (site.user of [8, null]) await site.page.actions.refresh();
  const [seven, , eight] = site.told;
  assert.deepEqual(site.told, [seven, seven, eight, undefined]);
  assert.ok(seven && eight && seven !== eight);
});

test("a strip names the month of another month's chest and quota", async (t) => {
  const rules = { ...MAKEUPS, makeupsPerMonth: 3, monthTotals: { 1: 30 } };
  const { page, checkIns } = await withSrc(t, { view: "strip" }, rules);
  await checkIns.checkIn(7, "2026-04-30", { date: "2026-04-29" });
  for (let day = 1; day <= 12; day++) await checkIns.checkIn(7, `2026-05-${`0${day}`.slice(-2)}`);
  await page.actions.refresh();
  await pause();
  assert.deepEqual(textsOf(page, "chest claimable"), ["+30 1 day Claim", "+30 April 1 day Claim"]);
  assert.deepEqual(textsOf(page, "makeups"), ["April · Make-ups left in that month: 2"]);
});

test("with no card and no freeze, a strip still shows the day and the count", async (t) => {
  const rules = { ...MAKEUPS, makeupDays: 3, makeupCards: true, freezeEvery: 7, maxFreezes: 2 };
  const { page } = await withSrc(t, { view: "strip" }, rules);
  assert.deepEqual(
    [stateOf(page, yesterday), textsOf(page, "freezes")],
    ["missed", ["Freezes: 0"]],
  );
  await tap(page, yesterday);
  assert.deepEqual(page.view.question, { date: yesterday, cards: 0 });
});

test("Retry is offered only where Check in would not do the same", async (t) => {
  const site = await withSrc(t, {}, MAKEUPS);
  site.instead = () => new Response("", { status: 503 });
  for (const date of [today, yesterday]) {
    await tap(site.page, date);
    assert.deepEqual([said(site.page), site.page.view.canRetry], ["failed", date !== today]);
  }
});

test("a failed load replaces an older refusal", async (t) => {
  const site = await withSrc(t);
  await tap(site.page, yesterday);
  assert.equal(said(site.page), "tooOld");
  site.instead = () => new Response("", { status: 503 });
  await site.page.actions.refresh();
  assert.equal(said(site.page), "loadFailed");
});

test("the day ends by the server's clock", async (t) => {
  const site = await withSrc(t);
  const body = await (await site.handle(new Request("http://localhost/"))).json();
  site.instead = () => Response.json(body, { headers: { date: "Wed, 13 May 2026 15:00:00 GMT" } });
  await site.page.actions.refresh();
  assert.equal(Date.parse(site.page.session.state.status.endsAt) - Date.now(), 9 * 3600_000);
});

test("prizes are a JSON list, or labels between commas that are in no number", () => {
  assert.deepEqual(readSetting("prizes", "50,100,200"), ["50", "100", "200"]);
  assert.deepEqual(readSetting("prizes", "5, 100 coins"), ["5", "100 coins"]);
  assert.deepEqual(readSetting("prizes", '["1,000 coins"]'), ["1,000 coins"]);
  for (const text of ["1,000 coins", "1,000", "1,500 coins", "$1,500"])
    assert.throws(() => readSetting("prizes", text), /JSON list/);
});
