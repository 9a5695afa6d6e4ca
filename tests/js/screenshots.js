// Redraws the README's pictures, after `make demo`: node tests/js/screenshots.js

import { test } from "node:test";
import { SignIns } from "daybits";
import { openPage, resolve } from "./browser.js";
import { root } from "./redis.js";

const dates = Array.from({ length: 140 }, (_, day) =>
  new Date(Date.UTC(2026, 0, day + 1)).toISOString().slice(0, 10),
);
const missed = /05-0[145]|05-1[06]|0[1-4]-(.7|1[23]|2[29])/;
const signIns = SignIns.fromDates(dates.filter((date) => !missed.test(date)));
const shared = `sign-ins="${signIns}" made-up="${SignIns.fromDates(["2026-05-08"])}" frozen="2026-05-10" reward-every="7" makeup-days="7" today="2026-05-21"`;

test("screenshot", async (t) => {
  const page = await openPage(t, { viewport: { width: 824, height: 300 }, deviceScaleFactor: 1.5 });
  await page.setContent(`<body style="margin: 20px; background: #eef1f5; display: grid; grid-template-columns: 1fr 1fr; gap: 16px;">
    <daybits-calendar ${shared} view="strip" prizes="+5,+5,+10,+10,+20,+20,+100"></daybits-calendar>
    <daybits-calendar ${shared} theme="dark" locale="zh-CN" style="grid-row: span 2"></daybits-calendar>
    <daybits-calendar ${shared} view="week" goal-days="5" readonly></daybits-calendar>
    <daybits-calendar ${shared} view="year" readonly style="grid-column: 1 / 3"></daybits-calendar>`);
  await page.addScriptTag({ path: resolve("daybits/calendar/global.js") });
  await page.screenshot({ path: `${root}/docs/calendar.png`, fullPage: true });
});

test("the report", async (t) => {
  const page = await openPage(t, { viewport: { width: 930, height: 1090 } });
  await page.goto(`file://${root}/dist/report.html`);
  const clip = { x: 0, y: 150, width: 930, height: 940 };
  await page.screenshot({ path: `${root}/docs/report.png`, clip });
});
