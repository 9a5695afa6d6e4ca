// The static views, with no DOM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { Bitmap, SignIns } from "daybits";
import * as calendar from "daybits/calendar";
import { resolve } from "./browser.js";
import { root } from "./redis.js";

const { activityRows, monthGrid, renderCalendar, renderMonth, renderYear, yearGrid } = calendar;
const days = SignIns.fromMonths({ "2026-04": null, "2026-05": Bitmap.fromHex("6ef0") });
const today = "2026-05-13";

for (const [file, budget] of [
  ["browser.js", 60_000],
  ["plain.js", 75_000],
]) {
  test(`the calendar's ${file} is at most ${budget} bytes gzipped`, (t) => {
    const { length } = gzipSync(readFileSync(`${root}/bindings-wasm/dist/calendar/${file}`));
    t.diagnostic(`${length} bytes`);
    assert.ok(length <= budget, `${length} bytes`);
  });
}

test("the plain entry replays the shared cases with no WebAssembly", () => {
  const options = { cwd: root, env: { ENTRY: "daybits/calendar/plain" }, encoding: "utf8" };
  const flags = ["--jitless", "--no-expose-wasm", "--test-reporter=tap"];
  const report = execFileSync(process.execPath, [...flags, "tests/js/cases.test.js"], options);
  assert.ok(Number(report.match(/^# pass (\d+)/m)[1]) >= 25, report);
});

test("the plain entry needs only the language and Intl", () => {
  const script = readFileSync(resolve("daybits/calendar/plain/global.js"));
  const render = `daybitsCalendar.renderYear("${days}", { today: "${today}", locale: "zh-CN" })`;
  const html = runInNewContext(`delete globalThis.WebAssembly; ${script}; ${render}`);
  assert.equal(html, renderYear(days, { today, locale: "zh-CN" }));
});

test("the plain entry gives the same answers after its memory has grown", () => {
  const script = readFileSync(resolve("daybits/calendar/plain/global.js"));
  const dates = Array.from({ length: 20_000 }, (_, day) =>
    new Date(Date.UTC(1971, 0, 1 + day)).toISOString().slice(0, 10),
  );
  // The translated module makes a new ArrayBuffer each time that its memory grows.
  const buffers = [];
  const construct = (type, args) => buffers[buffers.push(new type(...args)) - 1];
  const context = { dates, ArrayBuffer: new Proxy(ArrayBuffer, { construct }) };
  runInNewContext(`${script}; daybitsCalendar.SignIns.fromDates(dates.slice(0, 1))`, context);
  const buffersBefore = buffers.length;
  const readBack = runInNewContext("daybitsCalendar.SignIns.fromDates(dates).dates()", context);
  assert.ok(buffers.length > buffersBefore, "the memory did not grow");
  assert.deepEqual([...readBack], dates);
  const refused = () => runInNewContext('daybitsCalendar.SignIns.fromDates(["五月"])', context);
  assert.throws(refused, /五月/);
});

const datesIn = (html) =>
  Array.from(html.matchAll(/data-date="2026-(.{5})"/g), (found) => found[1]);
const textOf = (html) => html.replace(/<style>.*<\/style>|<[^>]*>/g, " ").replace(/ +/g, " ");
const signed = (...days) => SignIns.fromDates(days.map((day) => `2026-05-${day}`));

test("a strip shows today's reward cycle", () => {
  const strip = (days, options) =>
    renderCalendar(days, { view: "strip", today, rewardEvery: 3, ...options });
  const range = (first, last) =>
    Array.from(
      { length: last - first + 1 },
      (_, at) => `05-${String(first + at).padStart(2, "0")}`,
    );
  assert.deepEqual(datesIn(strip(signed())), range(13, 15));
  assert.deepEqual(datesIn(strip(signed(10, 11, 12))), range(13, 15));
  assert.deepEqual(datesIn(strip(signed(11, 12, 13))), range(11, 13));
  assert.deepEqual(datesIn(strip(signed(10, 12), { forgive: 1 })), ["05-10", "05-12", "05-13"]);
  assert.deepEqual(
    datesIn(strip(signed(), { starts: "2026-05-20", ends: "2026-05-21" })),
    range(20, 21),
  );
  assert.deepEqual(
    datesIn(strip(signed(11, 12), { rewardEvery: null, milestones: [2, 6] })),
    range(13, 16),
  );
  assert.match(
    textOf(strip(signed(9, 10, 11, 12), { prizes: ["a", "b", "c"] })),
    /Day 4 ✓ a Day 5 b Day 6 ★ c/,
  );
});

test("a strip's points are the rules', and it stops at a reset", () => {
  const strip = (days, options) => renderCalendar(days, { view: "strip", today, ...options });
  assert.equal(datesIn(strip(signed(12), { rewardEvery: 1 })).length, 7);
  assert.equal(datesIn(strip(signed(12), { rewardEvery: 7, milestones: [3] })).length, 7);
  assert.equal(datesIn(strip(signed(12), { reset: "week" })).at(-1), "05-17");
  assert.equal(
    datesIn(strip(signed(), { reset: "month", today: "2026-05-30" })).join(),
    "05-30,05-31",
  );
  assert.match(
    textOf(strip(signed(11, 12), { points: [1, 2, 9], milestones: { 2: 50 } })),
    /Day 1 ✓ \+1 Day 2 ✓ \+52 Day 3 \+9/,
  );
  assert.deepEqual(datesIn(strip(signed(10, 12), { makeupDays: 3 })).slice(7), ["05-11"]);
});

test("a goal counts only the campaign's days, and never more than it asks for", () => {
  const goal = (days, options) => textOf(renderCalendar(days, { today, goalDays: 3, ...options }));
  assert.match(goal(signed(11, 12, 13, 14), { today: "2026-05-14" }), /3 of 3 days/);
  const campaign = { starts: "2026-04-01", today: "2026-04-01" };
  const earlier = SignIns.fromDates(["2026-03-29", "2026-03-30", "2026-03-31"]);
  for (const days of [earlier, SignIns.fromMonths({ "2026-04": null })])
    assert.match(goal(days, campaign), /0 week streak 0 of 3 days/);
  assert.doesNotMatch(goal(signed(4, 5), { ends: "2026-05-06" }), /this week/);
});

test("a week, a range and a goal", () => {
  const ends = (options) => {
    const dates = datesIn(renderCalendar(days, { today, ...options })).sort();
    return [dates[0], dates.at(-1)];
  };
  assert.deepEqual(ends({ view: "week" }), ["05-11", "05-17"]);
  assert.deepEqual(ends({ view: "week", weekStart: "sun" }), ["05-10", "05-16"]);
  assert.deepEqual(ends({ view: "range", days: 100 }), ["02-03", "05-13"]);
  assert.deepEqual(ends({ view: "range", starts: "2026-05-10", ends: "2026-05-20" }), [
    "05-10",
    "05-20",
  ]);
  assert.throws(() => ends({ view: "range" }), /needs its start/);
  assert.throws(() => ends({ view: "moth" }), /month,year/);
  assert.match(
    textOf(renderCalendar(days, { today, goalDays: 3 })),
    /1 week streak 2 of 3 days this week/,
  );
});

test("unknown days give no false figure", () => {
  const text = textOf(renderMonth(SignIns.fromDays([]), { today }));
  assert.match(text, /… day streak.*Days checked in: …/);
  assert.match(textOf(renderYear(days, { today })), /Days checked in: 9\+/);
});

test("locales as people spell them", () => {
  const render = (locale) => renderMonth(days, { today, locale, styles: false });
  assert.equal(render("zh_CN.UTF-8"), render("zh-CN"));
  for (const locale of ["zh-TW", "zh_HK", "zh-Hant"]) assert.match(render(locale), /已簽到/);
  assert.match(render("zh-Hans-HK"), /已签到/);
  assert.match(render("he"), /dir="rtl"/);
  assert.doesNotMatch(textOf(render("fa")), /\d/);
});

test("views take SignIns from either entry, or their JSON form", () => {
  const own = calendar.SignIns.fromMonths({ "2026-04": null, "2026-05": Bitmap.fromHex("6ef0") });
  const html = renderMonth(days, { today });
  for (const form of [own, JSON.stringify(days), JSON.parse(JSON.stringify(days))]) {
    assert.equal(renderMonth(form, { month: "2026-05", today }), html);
  }
  assert.match(html, /May 2026.*data-date="2026-05-12" data-state="signed"/s);
  assert.equal(monthGrid(days, { today }).streak.length, 4);
  assert.equal(renderYear(days, { today }).match(/data-date=/g).length, 365);
  assert.throws(() => own.toKeys("s:{uid}:{yyyy}", 1), /import SignIns from "daybits"/);
});

test("the HTML is the same in every time zone, and rendering touches no DOM", () => {
  const script = `for (const name of ["window", "document", "HTMLElement"]) Object.defineProperty(globalThis, name, { get() { throw name } });
    console.log(require("daybits/calendar").renderMonth("${days}", { today: "${today}", locale: "zh-CN" }))`;
  const [west, east] = ["America/Los_Angeles", "Pacific/Kiritimati"].map((TZ) =>
    execFileSync(process.execPath, ["-e", script], { cwd: root, env: { TZ }, encoding: "utf8" }),
  );
  assert.equal(west, east);
  assert.match(west, /2026年5月12日星期二, 已签到/);
});

test("labels stay text", () => {
  const hostile = '"><img src=x>';
  const html = renderMonth(days, {
    today,
    rewardEvery: 7,
    theme: hostile,
    renderDay: () => hostile,
    labels: { signed: hostile, nextReward: hostile },
  });
  assert.doesNotMatch(html, /<img/);
  assert.match(html, /&#60;img src=x&#62;/);
});

test("activity rows cover every day, in order", () => {
  const rows = activityRows(yearGrid(days, { today, madeUp: SignIns.fromDates(["2026-05-03"]) }));
  assert.equal(rows.length, 365);
  assert.deepEqual(rows.slice(120, 123), [
    { date: "2026-05-01", count: 0, level: 0 },
    { date: "2026-05-02", count: 1, level: 4 },
    { date: "2026-05-03", count: 1, level: 2 },
  ]);
});
