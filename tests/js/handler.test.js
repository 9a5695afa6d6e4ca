// checkInHandler: the bytes that every language serves, and then users, zones, bodies and payments.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import { CheckIns, checkInHandler, KeyPattern, MemoryStore } from "daybits";

const KEYS = "sign:{uid}:{yyyyMM}";
const post = (body = "{}") => {
  const headers = { "content-type": "application/json" };
  return new Request("http://localhost/", { method: "POST", headers, body, duplex: "half" });
};
const get = () => new Request("http://localhost/");
const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;

function startSite(t, settings, rules, keys = KEYS) {
  const site = { now: "2026-05-13T12:00Z", errors: [] };
  t.mock.method(Date, "now", () => Date.parse(site.now));
  site.checkIns = new CheckIns(new MemoryStore(), keys, rules);
  const onError = (error) => site.errors.push(error.message);
  site.handle = checkInHandler(site.checkIns, { user: () => 7, onError, ...settings });
  site.ask = async (request) => {
    const reply = await site.handle(request);
    return { code: reply.status, ...(await reply.json()) };
  };
  return site;
}

const SHARED = JSON.parse(readFileSync(new URL("../routes.json", import.meta.url), "utf8"));

for (const { name, keys, options, routes, pays, exchanges } of SHARED) {
  test(`the shared bytes: ${name}`, async (t) => {
    let asked;
    const user = () => ({ id: asked.user, timeZone: asked.timeZone });
    const pay = () => asked.payFails && Promise.reject(new Error("the wallet is down"));
    const pattern = keys.pattern ? new KeyPattern(keys.pattern, { epoch: keys.epoch }) : keys;
    const site = startSite(t, { ...routes, user, ...(pays && { pay }) }, options, pattern);
    for (const { request, reply } of exchanges) {
      [asked, site.now] = [request, request.now];
      const { method, query = "", type, body } = request;
      const url = Object.assign(new URL("http://localhost/"), { search: query });
      const headers = type ? { "content-type": type } : {};
      const got = await site.handle(new Request(url, { method, headers, body }));
      assert.deepEqual(
        { status: got.status, headers: Object.fromEntries(got.headers), body: await got.text() },
        reply,
      );
    }
  });
}

test("a flight from Los Angeles to Tokyo keeps the streak", async (t) => {
  let timeZone = "America/Los_Angeles";
  const site = startSite(t, { user: () => ({ id: 7, timeZone }) });
  for (const day of [11, 12, 13]) {
    site.now = `2026-05-${day}T22:00-07:00`;
    await site.ask(post());
  }
  [timeZone, site.now] = ["Asia/Tokyo", "2026-05-15T02:00+09:00"];
  const { date, streak, status } = await site.ask(post());
  assert.deepEqual(
    [date, streak.length, status.endsAt],
    ["2026-05-15", 4, "2026-05-15T15:00:00.000Z"],
  );
});

test("each zone's day is worked out once a minute, and turns on time", async (t) => {
  const zones = Intl.supportedValuesOf("timeZone").filter((_, index) => index % 10 === 0);
  let timeZone;
  const site = startSite(t, { user: () => ({ id: 7, timeZone }) });
  const formats = t.mock.method(Intl.DateTimeFormat.prototype, "formatToParts");
  for (const [now, isNewMinute] of [
    ["2026-05-13T23:59:00Z", true],
    ["2026-05-13T23:59:59.999Z", false],
    ["2026-05-14T00:00:00Z", true],
  ]) {
    site.now = now;
    formats.mock.resetCalls();
    for (timeZone of zones) {
      const expected = new Date(now).toLocaleDateString("sv", { timeZone });
      assert.equal((await site.ask(get())).today, expected, timeZone);
    }
    assert.equal(formats.mock.callCount() > 0, isNewMinute);
  }
});

test("user sends the app's own reply by returning or throwing it", async (t) => {
  const own = new Response("no", { status: 403 });
  const raise = () => {
    throw own;
  };
  for (const user of [() => own, async () => own, raise, () => Promise.reject(own)]) {
    const site = startSite(t, { user });
    assert.equal(await site.handle(post()), own);
    assert.deepEqual(site.errors, []);
  }
});

test("any other failure of user is a 503, and is told to the app", async (t) => {
  for (const [user, says] of [
    [() => Promise.reject(new Error("the session store is down")), /session store/],
    [() => ({ id: 7, timezone: "Asia/Tokyo" }), /no option "timezone"/],
    [() => ({ id: 7, timeZone: 9 }), /string/],
    [() => false, /Boolean/],
  ]) {
    const site = startSite(t, { user });
    assert.deepEqual(await site.ask(post()), { code: 503, error: "check-ins are unavailable" });
    assert.match(site.errors.join(), says);
  }
});

test("a body that was read is named, and the advice works", async (t) => {
  const reading = (copy) => async (request) => (await copy(request).json()) && 7;
  const site = startSite(t, { user: reading((request) => request) });
  const { code, error } = await site.ask(post());
  assert.deepEqual([code, site.errors], [503, [error]]);
  assert.match(error, /was read before .* request\.clone\(\)/);
  const advised = startSite(t, { user: reading((request) => request.clone()) });
  assert.equal((await advised.ask(post())).code, 200);
});

test("a body is read only for a user, and only one byte past the limit", async (t) => {
  for (const [id, code, bytes] of [
    [null, 401, 0],
    [7, 413, 1025],
  ]) {
    const pull = t.mock.fn((stream) => stream.enqueue(Uint8Array.of(32)));
    const body = new ReadableStream({ pull }, { highWaterMark: 0 });
    const reply = await startSite(t, { user: () => ({ id }) }).ask(post(body));
    assert.deepEqual([reply.code, pull.mock.callCount()], [code, bytes]);
  }
});

test("mistakes fail at once", () => {
  const checkIns = new CheckIns(new MemoryStore(), KEYS);
  const make = (more) => () => checkInHandler(checkIns, { user: () => 7, ...more });
  assert.throws(make({ claim: ["points"] }), /claim needs pay/);
  assert.throws(make({ claim: ["chest"], pay() {} }), /month_total/);
  assert.throws(make({ claim: "points", pay() {} }), TypeError);
  assert.throws(make({ pay: true }), /a function as pay/);
  assert.throws(make({ secret: 7 }), TypeError);
  assert.throws(() => make()()({ method: "GET", headers: {} }), TypeError);
});

test("a make-up before the keys' epoch is a 409", async (t) => {
  const keys = new KeyPattern("sign:{uid}", { epoch: "2026-05-12" });
  const site = startSite(t, {}, { makeupKeys: `made:${KEYS}`, makeupDays: 7 }, keys);
  const { code, accepted } = await site.ask(post('{"date": "2026-05-10"}'));
  assert.deepEqual([code, accepted, site.errors], [409, false, []]);
});

test("DAU keys with a UUID give advice that works", async (t) => {
  const user = () => "0b0e7e52-3c1f-4f0a-9d55-6d1f6f1c2a10";
  const site = startSite(t, { user }, { dauKeys: "dau:{yyyy-MM-dd}" });
  assert.equal((await site.ask(post())).code, 503);
  assert.match(site.errors.join(), /leave the DAU keys out/);
  assert.equal((await startSite(t, { user }).ask(post())).code, 200);
});

test("a pay that hangs delays the reply until the timeout, and is marked when it ends", async (t) => {
  const before = timers();
  const endings = [];
  const pay = () => new Promise((resolve) => endings.push(resolve));
  const site = startSite(t, { pay }, { points: [5], milestones: [1], timeout: 50 });
  const { code, unpaid, paid } = await site.ask(post());
  assert.deepEqual([code, unpaid.length, paid, endings.length], [200, 2, [], 1]);
  assert.match(site.errors.join(), /^pay took over 50 ms/);
  assert.equal(timers(), before);

  endings[0]();
  await setImmediate();
  assert.deepEqual((await site.checkIns.status(7, "2026-05-13")).unpaid, unpaid.slice(1));
});

test("one deadline covers all payments", async (t) => {
  const rules = { points: [5], milestones: [1], rewardEvery: 1, monthTotals: [1], timeout: 100 };
  const site = startSite(t, { pay: () => setTimeout(60) }, rules);
  const { unpaid, paid } = await site.ask(post());
  assert.ok(unpaid.length >= 2);
  assert.equal(unpaid.length + paid.length, 4);
  await setTimeout(60);
});

test("prompt payments leave no timer", async (t) => {
  const before = timers();
  const { paid } = await startSite(t, { pay() {} }, { points: [5] }).ask(post());
  assert.deepEqual([paid.length, timers()], [1, before]);
});
