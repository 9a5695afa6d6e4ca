// The static views, with no DOM.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Bitmap, SignIns } from "daybits";
import * as calendar from "daybits/calendar";
import { root } from "./redis.js";

const { activityRows, monthGrid, renderMonth, renderYear, yearGrid } = calendar;
const days = SignIns.fromMonths({ "2026-04": null, "2026-05": Bitmap.fromHex("6ef0") });
const today = "2026-05-13";

test("the calendar entry is at most 50 kB gzipped", (t) => {
  const { length } = gzipSync(readFileSync(`${root}/bindings-wasm/dist/calendar/browser.js`));
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 50_000, `${length} bytes`);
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
