// What <daybits-calendar> draws, and where, in Chromium against checkInHandler and a real Redis.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SignIns } from "daybits";
import { assertAccessible, inBrowser } from "./browser.js";
import { live, startRedis } from "./redis.js";
import { may, PRODUCT, routes, settled, show, TODAY } from "./showcase.js";

const options = { skip: live.skip || inBrowser.skip };
const PHONE = { viewport: { width: 320, height: 900 } };
const VIEWS = ["month", "year", "week", "strip", "range"];
const DAYS = [2, 3, 6, 7, 8, 9, 11, 12, 13, 14, 15, 17, 18, 19, 20];
const CARDS = { ...PRODUCT, makeupDays: 7, makeupCards: true, lifetime: true };

const tag = (attributes, name = "a") =>
  `<daybits-calendar src="/api/${name}" ${attributes}></daybits-calendar>`;
const texts = async (scope, selector) =>
  (await scope.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const day = (page, number) => page.locator(`[data-date="${may(number)}"]`);
const boxOf = (page, part) => page.locator(`[part="${part}"]`).boundingBox();

test("a strip shows what the server goes on to pay", options, async (t) => {
  const { redis } = await startRedis(t);
  const prizes = 'prizes="a,b,c,d,e,f,g"';
  const cases = [
    [PRODUCT, "", "+5,+5,+10,+10,+15,+15,+50"],
    [{ points: [1, 2], pointsEnd: "hold" }, "", "+1,+2,+2,+2,+2,+2,+2"],
    [{ ...PRODUCT, milestones: { 3: 100 } }, "", "+5,+5,+110,+10,+15,+15,+50"],
    [{ ...PRODUCT, reset: "week" }, "", "+5,+5,+10,+10,+15,+15"],
    [{ rewardEvery: 7 }, prizes, ",,,,,,g"],
    [{ rewardEvery: 1 }, prizes, "a,b,c,d,e,f,g"],
  ];
  const handlers = await Promise.all(cases.map(([rules]) => routes(redis, rules, [19, 20])));
  const body = cases.map(([, more], at) => tag(`view="strip" ${more}`, at)).join("");
  const page = await show(t, body, handlers);
  for (const [at, [, more, expected]] of cases.entries()) {
    const cells = await texts(page.locator("daybits-calendar").nth(at), "td");
    const shown = cells.map((text) => text.replace(/Day \d|[✓★ ]/g, ""));
    assert.equal(shown.join(), expected);
    if (more) continue;
    for (let step = 2; step < shown.length; step++) {
      const { earned } = await handlers[at].checkIns.checkIn(7, may(19 + step));
      const paid = earned.filter(({ kind }) => kind !== "month_total");
      assert.equal(shown[step], `+${paid.reduce((sum, { points }) => sum + points, 0)}`);
    }
  }
});

test("the button, chests, holdings and excused days", options, async (t) => {
  const { redis } = await startRedis(t);
  const a = await routes(redis, CARDS, DAYS, { cards: 2, freezes: 1, excuse: [may(27)] });
  const page = await show(t, tag(""), { a });
  assert.deepEqual(await texts(page, '[part="check-in"], [part~="chest"], [part="holdings"] li'), [
    "+30 7 days Claim",
    "+60 14 days Claim",
    "+150 25 days Locked",
    "Make-up cards: 2",
    "Freezes: 1",
    "All-time days: 15",
    "Longest streak: 5",
    "Check in +15",
  ]);
  assert.equal(await day(page, 27).getAttribute("data-state"), "frozen");
  await page.locator("[data-claim]").first().click();
  await page.locator('[part="chest claimed"]').waitFor();
  assert.equal(a.paid.at(-1).points, 30);

  const moving = () =>
    page.locator(".daybits").evaluate((frame) => frame.getAnimations({ subtree: true }).length);
  await page.emulateMedia({ reducedMotion: "reduce" });
  assert.equal(await moving(), 0);
  await page.emulateMedia({ reducedMotion: "no-preference" });
  assert.ok((await moving()) >= 3);

  await page.click('[part="check-in"]');
  await page.locator('[aria-current][data-state="signed"]').waitFor();
  const ring = (number) =>
    day(page, number).evaluate((cell) => getComputedStyle(cell.querySelector("span")).boxShadow);
  assert.notEqual(await ring(21), await ring(20));
  await page.getByLabel("Previous").click();
  await settled(page);
  assert.equal(await page.locator('[part="chest locked"]').count(), 3);
});

test("a strip and a 60-day range make up days, within each month's quota", options, async (t) => {
  const { redis } = await startRedis(t);
  const a = await routes(redis, { makeupDays: 40, makeupsPerMonth: 3 }, DAYS);
  const inApril = (n) => `Make-ups left in that month: ${n}`;
  const inMay = "Make-ups left this month: 2";
  for (const [view, date, left] of [
    ['view="strip"', may(16), [`April · ${inApril(3)}`, inMay]],
    ['view="range" days="60"', "2026-04-20", [`April · ${inApril(2)}`, inMay]],
    ['month="2026-04"', "2026-04-21", [inApril(1)]],
  ]) {
    const page = await show(t, tag(view), { a }, PHONE);
    const cell = page.locator(`[data-date="${date}"][data-state="can_make_up"]`);
    assert.ok((await cell.boundingBox()).width >= 24);
    await cell.click();
    await page.getByText(/^Made up: /).waitFor();
    const { madeUp } = await a.checkIns.status(7, TODAY, { start: "2026-04-01" });
    assert.ok(madeUp.dates().includes(date));
    assert.deepEqual(await texts(page, '[part="makeups"]'), left);
  }
});

test("before and after a campaign, and signed out", options, async (t) => {
  const { redis } = await startRedis(t);
  const page = await show(t, tag("") + tag("", "b") + tag('view="strip" prizes="<i>,b,c"', "c"), {
    a: await routes(redis, { starts: may(25) }, []),
    b: await routes(redis, { ends: may(10) }, []),
    c: () => Response.json({ error: "nobody" }, { status: 401 }),
  });
  const [before, after] = await texts(page, '[part="check-in"]');
  assert.deepEqual([before, after], ["The campaign has not started", "The campaign has ended"]);
  const strip = page.locator("daybits-calendar").last();
  assert.deepEqual(await texts(strip, '[part="prize"]'), ["<i>", "b", "c"]);
  assert.equal(await strip.locator('[part="check-in"]').getAttribute("aria-disabled"), "true");
  assert.equal(await strip.locator('[part="streak"] b').count(), 0);
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("on a short screen, a refusal comes into view, and is not gold", options, async (t) => {
  const { redis } = await startRedis(t);
  const a = await routes(redis, PRODUCT, DAYS);
  const page = await show(t, tag(""), { a }, { viewport: { width: 320, height: 400 } });
  const colourOf = (kind) =>
    page.locator(`[part="status ${kind}"]`).evaluate((p) => getComputedStyle(p).backgroundColor);
  await day(page, 1).click();
  const refused = await colourOf("refused");
  const { y, height } = await boxOf(page, "status refused");
  assert.ok(y >= 0 && y + height <= 401, `${y}`);
  await page.click('[part="check-in"]');
  assert.notEqual(await colourOf("earned"), refused);
});

const PARENTS = [
  "display: block",
  "display: flex; justify-content: center",
  "display: flex; flex-direction: column; align-items: center",
  "display: grid; place-items: center",
];

test("every view fits a block, flex or grid parent from 320 px up", options, async (t) => {
  const { redis } = await startRedis(t);
  const a = await routes(redis, CARDS, DAYS, { cards: 2 });
  const body = PARENTS.flatMap((style) =>
    VIEWS.map((view) => `<div style="${style}">${tag(`view="${view}" days="60"`)}</div>`),
  );
  const page = await show(t, body.join(""), { a }, PHONE);
  for (const width of [320, 375, 768, 1280]) {
    await page.setViewportSize({ width, height: 900 });
    const frames = await page.locator(".daybits").evaluateAll((all) =>
      all.map((frame) => {
        const { x, width } = frame.getBoundingClientRect();
        const days = frame.querySelector('[part="scroller"]');
        return { x, size: width, ...frame.dataset, scrolls: days.scrollWidth > days.clientWidth };
      }),
    );
    for (const { x, size, view, scrolls } of frames) {
      assert.equal(size, Math.min(width - 16, view === "year" ? 896 : 384), view);
      assert.ok(x >= 8 && x + size <= width - 8, view);
      if (view !== "year" || width !== 768) assert.equal(scrolls, view === "year" && width < 768);
    }
  }
});

test("at 320 px, weekdays, buttons and words stay whole and in place", options, async (t) => {
  const own = `today="${TODAY}" sign-ins="${SignIns.fromDates([])}"`;
  const page = await show(
    t,
    `<daybits-calendar ${own} month="2026-10"></daybits-calendar>`,
    {},
    PHONE,
  );
  const assign = (settings) =>
    page.locator("daybits-calendar").evaluate((element, settings) => {
      Object.assign(element, settings);
    }, settings);
  const before = await boxOf(page, "previous");
  await page.getByLabel("Previous").click();
  assert.deepEqual(await boxOf(page, "previous"), before);

  for (const locale of ["en", "ar"]) {
    await assign({ view: "year", locale });
    await page.locator('[part="scroller"]').evaluate((days, locale) => {
      days.scrollLeft = locale === "ar" ? -999 : 999;
    }, locale);
    const { x } = await page.locator('[part="weekday"]').first().boundingBox();
    assert.ok(x > 16 && x < 304, `${locale}: ${x}`);
  }

  await assign({ view: "strip", locale: "en", prizes: Array(7).fill("Mystery box") });
  const lines = await page.locator('[part="prize"] slot').evaluateAll((all) =>
    all.map(({ firstChild }) => {
      const word = new Range();
      word.setStart(firstChild, 0);
      word.setEnd(firstChild, "Mystery".length);
      return word.getBoundingClientRect().right < 304 && word.getClientRects().length;
    }),
  );
  assert.deepEqual(lines, Array(7).fill(1));
});

for (const colorScheme of ["light", "dark"]) {
  test(`${colorScheme}: each view is accessible with chests and a question`, options, async (t) => {
    const { redis } = await startRedis(t);
    const a = await routes(redis, CARDS, DAYS, { cards: 2, freezes: 1 });
    const body = VIEWS.map((view) => tag(`view="${view}" days="30"`)).join("");
    const page = await show(t, body, { a }, { ...PHONE, colorScheme, reducedMotion: "reduce" });
    await page.locator("[data-claim]").first().click();
    await page.locator('[part="chest claimed"]').first().waitFor();
    await page.locator('[data-view="week"] [part="previous"]').click();
    for (const view of ["month", "week", "strip", "range"]) {
      await page.click(`[data-view="${view}"] [data-date="${may(16)}"]`);
      await page.locator(`[data-view="${view}"] [part="confirm"]`).waitFor();
    }
    await assertAccessible(page, "daybits-calendar");
  });
}
