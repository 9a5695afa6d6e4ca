// <daybits-calendar src> in Chromium, against checkInHandler and a real Redis.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CheckIns, checkInHandler, SignIns } from "daybits";
import { renderMonth } from "daybits/calendar";
import { inBrowser, openPage, resolve } from "./browser.js";
import { live, startRedis } from "./redis.js";

const options = { skip: live.skip || inBrowser.skip };
const KEYS = "sign:{uid}:{yyyyMM}";
const may = (day) => `2026-05-${String(day).padStart(2, "0")}`;

/** A site on 31 May, whose user 7 has signed these days. `site.instead` answers the next POST. */
async function startSite(t, signed, moreRules) {
  const { redis, server } = await startRedis(t);
  await redis.mset(SignIns.fromDates(signed.map(may)).toKeys(KEYS, 7));
  const site = { now: Date.parse("2026-05-31T23:58Z"), paid: [], requests: [], redis, server };
  t.mock.method(Date, "now", () => site.now);
  const rules = { rewardEvery: 7, makeupDays: 7, makeupsPerMonth: 3, timeout: 500 };
  site.checkIns = new CheckIns(redis, KEYS, { ...rules, makeupKeys: `m:${KEYS}`, ...moreRules });
  const handle = checkInHandler(site.checkIns, {
    timeZone: "UTC",
    user: (request) => request.headers.get("x-user"),
    pay: (_, reward) => site.paid.push(reward.id),
    onError() {},
  });

  async function serve(route) {
    const request = route.request();
    const init = { method: request.method(), headers: request.headers(), body: request.postData() };
    site.requests.push(init.body ?? new URL(request.url()).search);
    const answer = async () => {
      const reply = await handle(new Request(request.url(), init));
      return { status: reply.status, body: JSON.stringify(await reply.json(), site.replacer) };
    };
    const { instead } = site;
    if (!instead || !init.body) return route.fulfill(await answer());
    site.instead = undefined;
    await instead(route, answer);
  }

  site.open = async (inside = "", attributes = "") => {
    const page = await openPage(t);
    // Left running, it would jump by the gap between the mocked Date.now and the real one.
    await page.clock.install({ time: site.now - 60_000 });
    await page.clock.pauseAt(site.now);
    const body = `<daybits-calendar src="/api" headers='{"x-user": "7"}' ${attributes}>${inside}</daybits-calendar><script src="/calendar.js"></script>`;
    await page.route("**/", (route) =>
      route.fulfill({ contentType: "text/html; charset=utf-8", body }),
    );
    await page.route("**/calendar.js", (route) =>
      route.fulfill({ path: resolve("daybits/calendar/global.js") }),
    );
    await page.route("**/api*", serve);
    await page.goto("http://127.0.0.1/");
    return page;
  };
  return site;
}

const shows = (page, part, text) =>
  page.locator(`[part~="${part}"]:visible`, { hasText: text }).waitFor();
const checkIn = (page) => page.locator('[part="check-in"]').click();

test("of two tabs, only the first announces the reward", options, async (t) => {
  const site = await startSite(t, [25, 26, 27, 28, 30]);
  const tabs = [await site.open(), await site.open()];
  for (const tab of tabs) await shows(tab, "makeups", "left this month: 3");
  await tabs[0].click(`[data-date="${may(29)}"]`);
  await shows(tabs[0], "makeups", "left this month: 2");
  await checkIn(tabs[1]);
  await shows(tabs[1], "earned", "7-day reward");
  await checkIn(tabs[0]);
  await shows(tabs[0], "refused", "already checked in");
  for (const tab of tabs) await shows(tab, "streak", "7 day streak");
  assert.deepEqual([await tabs[0].locator('[part~="earned"]').count(), site.paid.length], [0, 1]);
});

const stateOf = (page, day) => page.getAttribute(`[data-date="${may(day)}"]`, "data-state");
const starred = (page) =>
  page.locator('[part~="next-reward"]').evaluateAll((all) => all.map((cell) => cell.dataset.date));

test("the page follows cards, excused days and earned freezes", options, async (t) => {
  const freezes = { freezeEvery: 3, maxFreezes: 1 };
  const rules = { ...freezes, makeupCards: true, makeupsPerMonth: 0, points: [5] };
  const site = await startSite(t, [22, 23, 24, 26, 30], { ...rules, milestones: { 6: 20 } });
  await site.checkIns.adjust(7, may(31), "trip", { excuse: [may(27), may(28)] });
  const page = await site.open();
  await shows(page, "streak", "1 day");
  const states = () => Promise.all([25, 27, 29].map((day) => stateOf(page, day)));
  assert.deepEqual(await states(), ["frozen", "frozen", "missed"]);
  await page.click(`[data-date="${may(29)}"]`);
  await shows(page, "question", "needs a card");
  await page.locator('[part="cancel"]:focus').press("Escape");

  // The page has not heard of these cards.
  await site.checkIns.adjust(7, may(31), "order", { cards: 2 });
  await page.locator(`[data-date="${may(29)}"]:focus`).press("Enter");
  await shows(page, "question", "You have 2");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await shows(page, "earned", "You earned the 6-day reward! Points earned: 25");
  await shows(page, "cards", "1");
  assert.deepEqual(await states(), ["frozen", "frozen", "made_up"]);

  const chinese = await site.open("", 'locale="zh-CN"');
  await shows(chinese, "streak", "6");
  await checkIn(chinese);
  await shows(chinese, "earned", "已获得 5 积分！");
  const reader = await site.open("", 'readonly view="year"');
  await shows(reader, "streak", "7 day");
});

test("the page promises no reward that would only pay off a debt", options, async (t) => {
  const site = await startSite(t, [29], { rewardEvery: null, milestones: [3] });
  await site.checkIns.adjust(7, may(31), "repair", { sign: [30, 31].map(may) });
  await site.checkIns.adjust(7, may(31), "undo", { unsign: [may(31)] });
  const page = await site.open();
  await shows(page, "streak", "2 day");
  assert.deepEqual([await starred(page), await page.locator("progress").count()], [[], 0]);
});

test("a goal follows the campaign and the excused days", options, async (t) => {
  // 4 May is a Monday.
  const site = await startSite(t, [4, 5, 11, 12, 25, 26], { starts: may(11) });
  await site.checkIns.adjust(7, may(31), "trip", { excuse: [18, 19, 20, 21, 22, 23, 24].map(may) });
  await shows(await site.open("", 'goal-days="2"'), "streak", /^2 week streak/);
});

test("an older server's status has no holdings, and its rewards no points", options, async (t) => {
  const site = await startSite(t, [25, 26, 27, 28, 29, 30]);
  const added = ["cards", "freezes", "excused", "aliveUntil", "nextPoints", "total", "longest"];
  added.push("claim", "coming", "makeUps", "months");
  site.replacer = function (name, value) {
    const isNew =
      ["points", "user", "paid"].includes(name) || ("endsAt" in this && added.includes(name));
    return isNew ? undefined : value;
  };
  const page = await site.open();
  await shows(page, "streak", "6 day");
  assert.deepEqual([await starred(page), await stateOf(page, 24)], [[may(31)], "can_make_up"]);
  await checkIn(page);
  await shows(page, "earned", /^You earned the 7-day reward!$/);
});

test("after a lost reply, the page finds out what happened", options, async (t) => {
  const site = await startSite(t, [25, 26, 27, 28, 29, 30]);
  const page = await site.open();
  await shows(page, "streak", "6 day");
  site.instead = (route, answer) => answer().then(() => route.abort());
  await checkIn(page);
  await shows(page, "check-in", "Checked in today");
  assert.deepEqual([await page.locator('[part~="failed"]').count(), site.paid.length], [0, 1]);
});

test("a login page is a failure, and so is a request that hangs", options, async (t) => {
  const site = await startSite(t, [25, 26, 27, 28, 29, 30]);
  const page = await site.open();
  await shows(page, "streak", "6 day");
  site.instead = (route) => route.fulfill({ contentType: "text/html", body: "Log in" });
  await checkIn(page);
  await shows(page, "failed", "Check-in failed");
  site.instead = () => {};
  await checkIn(page);
  await shows(page, "check-in", "Checking in");
  await page.clock.runFor(11_000);
  await shows(page, "failed", "Check-in failed");
  await shows(page, "streak", "6 day");
});

test("an outage is said, and Retry recovers from it", options, async (t) => {
  const site = await startSite(t, [30]);
  site.server.kill("SIGSTOP");
  const page = await site.open();
  await shows(page, "failed", "Could not load");
  await shows(page, "streak", "… day streak");
  site.server.kill("SIGCONT");
  await page.getByRole("button", { name: "Retry" }).click();
  await shows(page, "streak", "1 day streak");
  assert.equal(await page.locator('[part="retry"]').count(), 0);
});

test("the page turns over at midnight, and refreshes when it comes back", options, async (t) => {
  const site = await startSite(t, [30]);
  const page = await site.open();
  await shows(page, "streak", "1 day");
  await checkIn(page);
  await shows(page, "check-in", "Checked in today");
  site.now += 121_000;
  await page.clock.runFor(121_000);
  await shows(page, "title", "June 2026");

  // This time only the server's day turns, and the page's click must not become a make-up.
  site.now += 86_400_000;
  await checkIn(page);
  await page.locator('[data-date="2026-06-02"][data-state=signed]').waitFor();
  assert.deepEqual(await site.redis.keys("m:*"), []);

  await site.redis.setbit("sign:7:202606", 0, 1);
  await page.evaluate(() =>
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true })),
  );
  await shows(page, "streak", "4 day");
});

test("a page that reaches midnight before its server soon asks again", options, async (t) => {
  const site = await startSite(t, [30]);
  const page = await site.open();
  await shows(page, "streak", "1 day");
  await site.redis.setbit("sign:7:202605", 28, 1);
  await page.clock.runFor(120_000);
  await shows(page, "streak", "2 day");
  site.now += 120_000;
  await page.clock.runFor(1000);
  await shows(page, "title", "June 2026");
});

test("a year takes one more request, and another user starts afresh", options, async (t) => {
  const site = await startSite(t, [1, 30]);
  const page = await site.open("", 'view="year"');
  await shows(page, "total", /: 2$/);
  assert.deepEqual(site.requests, ["", "?start=2026-01-01&end=2026-04-30"]);
  await page.locator("daybits-calendar").evaluate((element) => {
    element.user = 8;
    element.fetch = (url, init) =>
      fetch(url, { ...init, headers: { ...init.headers, "x-user": "8" } });
  });
  await shows(page, "total", /: 0$/);
  await page.locator("daybits-calendar").evaluate((element) => {
    Object.assign(element, { user: null, fetch: null, headers: null });
  });
  await shows(page, "failed", "Log in");
});

test("the server's placeholder stays until the element knows as much", options, async (t) => {
  const site = await startSite(t, [30]);
  site.server.kill("SIGSTOP");
  const page = await site.open(renderMonth(SignIns.fromDates([may(30)]), { today: may(31) }));
  const streaks = () => page.locator("[part=streak]:visible").allInnerTexts();
  assert.deepEqual(await streaks(), ["1 day streak"]);
  await shows(page, "failed", /./);
  assert.deepEqual(await streaks(), ["1 day streak"]);

  site.server.kill("SIGCONT");
  await site.redis.setbit("sign:7:202605", 28, 1);
  await page.locator("[part=retry]").click();
  await page.locator('[part="check-in"]').waitFor();
  assert.deepEqual(await streaks(), ["2 day streak"]);
});

test("two elements agree, and follow refresh, a return and the page's lang", options, async (t) => {
  const site = await startSite(t, [30]);
  const page = await site.open();
  await page.evaluate(() => {
    window.first = document.querySelector("daybits-calendar");
    window.second = document.body.appendChild(first.cloneNode());
  });
  const allShow = (text) => page.locator('[part="streak"]', { hasText: text }).nth(1).waitFor();
  await allShow("1 day");
  await page.locator('[part="check-in"]').first().click();
  await allShow("2 day");
  await site.redis.setbit("sign:7:202605", 28, 1);
  await page.evaluate(() => first.refresh().then(() => document.body.append(second)));
  await allShow("3 day");
  await page.evaluate(() => document.documentElement.setAttribute("lang", "zh"));
  await allShow("3 天");
});
