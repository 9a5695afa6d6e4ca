// Redraws the README's pictures, after `make demo`: node tests/js/screenshots.js

import { test } from "node:test";
import { SignIns } from "daybits";
import { openPage } from "./browser.js";
import { root, startRedis } from "./redis.js";
import { PRODUCT, routes, show, TODAY } from "./showcase.js";

const dates = Array.from({ length: 140 }, (_, day) =>
  new Date(Date.UTC(2026, 0, day + 1)).toISOString().slice(0, 10),
);
const missed = /05-0[145]|05-1[06]|0[1-4]-(.7|1[23]|2[29])/;
const signed = dates.filter((date) => !missed.test(date));
const own = `sign-ins="${SignIns.fromDates(signed)}" today="${TODAY}" readonly`;

test("screenshot", async (t) => {
  const { redis } = await startRedis(t);
  const days = signed.filter((date) => date >= "2026-05").map((date) => Number(date.slice(8)));
  const product = await routes(redis, PRODUCT, days);
  const { unpaid } = await product.checkIns.status(7, TODAY);
  await product.checkIns.markPaid(
    7,
    unpaid.find(({ kind, at }) => kind === "month_total" && at === 7).id,
  );
  const body = `<body style="margin: 20px; background: #eef1f5; display: grid; grid-template-columns: 1fr 1fr; gap: 16px;">
    <daybits-calendar src="/api/product" view="strip"></daybits-calendar>
    <daybits-calendar src="/api/product" theme="dark" locale="zh-CN" style="grid-row: span 2"></daybits-calendar>
    <daybits-calendar ${own} view="week" goal-days="5"></daybits-calendar>
    <daybits-calendar ${own} view="year" style="grid-column: 1 / 3"></daybits-calendar>`;
  const screen = { viewport: { width: 824, height: 300 }, deviceScaleFactor: 1.5 };
  const page = await show(t, body, { product }, { ...screen, reducedMotion: "reduce" });
  await page.screenshot({ path: `${root}/docs/calendar.png`, fullPage: true });
});

test("the report", async (t) => {
  const page = await openPage(t, { viewport: { width: 930, height: 1600 } });
  await page.goto(`file://${root}/dist/report.html`);
  const first = await page.locator("article").first().boundingBox();
  const last = await page.locator(".triangle").boundingBox();
  const clip = { x: 0, y: first.y - 16, width: 930, height: last.y + last.height - first.y + 32 };
  await page.screenshot({ path: `${root}/docs/report.png`, clip });
});
