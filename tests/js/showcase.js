// A page of calendars whose `src` is a real handler, on Thursday 21 May 2026.

import { CheckIns, checkInHandler } from "daybits";
import { fixDate, openPage, resolve } from "./browser.js";

export const may = (day) => `2026-05-${String(day).padStart(2, "0")}`;
export const TODAY = may(21);
/** The product of the README's first example. */
export const PRODUCT = {
  points: [5, 5, 10, 10, 15, 15, 50],
  monthTotals: { 7: 30, 14: 60, 25: 150 },
};

let products = 0;

/** The routes of a product whose one user has signed these days of May, and holds `held`. */
export async function routes(redis, rules, days, held = {}) {
  const keys = `p${products++}:{uid}:{yyyyMM}`;
  const marks = rules.makeupDays && { makeupKeys: `m:${keys}` };
  const checkIns = new CheckIns(redis, keys, { ...rules, ...marks });
  for (const day of days) await checkIns.checkIn(7, may(day));
  await checkIns.adjust(7, TODAY, "gift", held);
  const paid = [];
  const pay = (_, reward) => paid.push(reward);
  const options = { timeZone: "UTC", user: () => 7, pay, claim: ["month_total"] };
  return Object.assign(checkInHandler(checkIns, options), { checkIns, paid });
}

/** Opens `body`, in which `src="/api/name"` leads to `handlers.name`. */
export async function show(t, body, handlers = {}, options = {}) {
  const now = Date.parse(`${TODAY}T12:00Z`);
  if (!Date.now.mock) t.mock.method(Date, "now", () => now);
  const page = await openPage(t, options);
  await fixDate(page, now);
  await page.route("**/*", async (route) => {
    const request = route.request();
    const [, folder, name] = new URL(request.url()).pathname.split("/");
    if (folder === "calendar.js")
      return route.fulfill({ path: resolve("daybits/calendar/global.js") });
    if (folder !== "api") {
      const html = `<!doctype html><html lang="en">${body}<script src="/calendar.js"></script>`;
      return route.fulfill({ contentType: "text/html; charset=utf-8", body: html });
    }
    const init = { method: request.method(), headers: request.headers(), body: request.postData() };
    const reply = await handlers[name](new Request(request.url(), init));
    await route.fulfill({ status: reply.status, body: await reply.text() });
  });
  await page.goto("http://127.0.0.1/");
  await settled(page);
  return page;
}

export const settled = (page) =>
  page.waitForFunction(() =>
    [...document.querySelectorAll("daybits-calendar")].every((element) =>
      element.shadowRoot?.querySelector('[aria-busy="false"]'),
    ),
  );
