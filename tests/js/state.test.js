// The element's behaviour, case by case, with no DOM. page-model.test.js tries it at random.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CheckIns, checkInHandler, MemoryStore, SignIns } from "daybits";
import { openCalendar, pause, readSetting } from "./page.js";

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
  const site = { user: 7 };
  const checkIns = new CheckIns(new MemoryStore(), "s:{uid}:{yyyyMM}", rules);
  const handle = checkInHandler(checkIns, { user: () => site.user });
  const fetch = async (url, init) => site.instead?.(init) ?? handle(new Request(url, init));
  const page = openCalendar({ src: "http://localhost/", fetch, ...settings });
  await pause();
  return Object.assign(site, { page, handle });
}

test("a second tap waits its turn, and a double click asks once", async () => {
  const sent = [];
  const page = withOwnRoutes({ checkin: ({ date }) => sent.push(date) });
  await tap(page, today, today, yesterday);
  assert.deepEqual([sent, stateOf(page, yesterday)], [[today, yesterday], "made_up"]);
});

test("own routes fail in ten seconds, and Retry learns of the reward once", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const answers = [new Promise(() => {}), { accepted: false, reason: "already_signed" }];
  const page = withOwnRoutes({ checkin: () => answers.shift() });
  await tap(page, today);
  t.mock.timers.tick(10_000);
  await pause();
  assert.deepEqual([said(page), page.view.canRetry], ["failed", true]);
  page.actions.retry();
  await pause();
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
