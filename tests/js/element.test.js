// <daybits-calendar> in real Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bitmap, SignIns } from "daybits";
import { renderCalendar } from "daybits/calendar";
import { assertAccessible, inBrowser, openPage, resolve } from "./browser.js";

const days = SignIns.fromMonths({ "2026-04": null, "2026-05": Bitmap.fromHex("6bf0") });
const settings = `today="2026-05-13" reward-every="7" makeup-days="7" frozen="2026-05-04" made-up="${SignIns.fromDates(["2026-05-03"])}"`;

/** Every request that the element makes waits in `asked` for the test to settle it. */
async function open(t, attributes = "", options = {}) {
  const page = await openPage(t, options);
  await page.setContent(`<html lang="en"><daybits-calendar ${attributes} sign-ins="${days}" ${settings}></daybits-calendar>
    <script>
      asked = [];
      for (const type of ["checkin", "needmonths"]) addEventListener(type, ({ detail }) =>
        detail.respondWith(new Promise((resolve, reject) => asked.push({ about: detail.date ?? detail.months.join(), resolve, reject }))));
    </script>`);
  await page.addScriptTag({ path: resolve("daybits/calendar/global.js") });
  await page.getByRole("grid").waitFor();
  return page;
}

const asked = (page) => page.evaluate(() => asked.map((request) => request.about));
const stateOf = (page, date) => page.locator(`[data-date="${date}"]`).getAttribute("data-state");
const textOf = (page, part) => page.locator(`[part~="${part}"]`).innerText();

test("a check-in is pending, can fail, and then pays its reward", inBrowser, async (t) => {
  const page = await open(t);
  await page.getByRole("button", { name: "Check in" }).dblclick();
  assert.deepEqual(
    [await asked(page), await textOf(page, "check-in")],
    [["2026-05-13"], "Checking in…"],
  );
  await page.evaluate(() => asked[0].resolve(new Response("", { status: 500 })));
  assert.deepEqual(
    [await textOf(page, "failed"), await stateOf(page, "2026-05-13")],
    ["Check-in failed. Try again.", "today"],
  );
  await page.keyboard.press("Enter");
  await page.evaluate(() => asked[1].resolve());
  assert.deepEqual(
    [await textOf(page, "earned"), await textOf(page, "streak")],
    ["You earned the 7-day reward!", "7 day streak"],
  );

  for (const date of ["2026-05-01", "2026-05-14", "2026-05-06"])
    await page.click(`[data-date="${date}"]`);
  await page.evaluate(() => asked[2].resolve());
  assert.deepEqual(
    [(await asked(page)).slice(2), await stateOf(page, "2026-05-06")],
    [["2026-05-06"], "made_up"],
  );
});

test("a make-up first loads the month that its run reaches", inBrowser, async (t) => {
  const page = await open(t);
  const setMonth = (month, bytes) =>
    daybitsCalendar.SignIns.fromMonths({ [month]: new Uint8Array(bytes) });
  await page.evaluate(
    `window.month = ${setMonth}; document.querySelector("daybits-calendar").signIns = month("2026-05", [0xfe, 0xf8]); 0`,
  );
  await page.click('[data-date="2026-05-08"]');
  await page.evaluate(() => asked[0].resolve(month("2026-04", [0, 0, 0, 0x1c])));
  await page.evaluate(() => asked[1].resolve());
  assert.deepEqual(await asked(page), ["2026-04", "2026-05-08"]);
  assert.equal(await textOf(page, "earned"), "You earned the 14-day reward!");
  await page.evaluate(() => {
    document.querySelector("daybits-calendar").signIns = month("2026-05", []);
  });
  assert.equal(await page.getByRole("status").textContent(), "");
});

test("navigation asks for the months that it lacks, once", inBrowser, async (t) => {
  const page = await open(t);
  await page.getByLabel("Previous").click();
  assert.deepEqual(await asked(page), []);
  await page.getByLabel("Previous").click();
  await page.evaluate(() => asked[0].reject());
  await page.getByRole("button", { name: "Retry" }).click();
  await page.evaluate(() =>
    asked[1].resolve(daybitsCalendar.SignIns.fromMonths({ "2026-03": new Uint8Array([128]) })),
  );
  assert.equal(await stateOf(page, "2026-03-01"), "signed");
  await page.getByRole("button", { name: "Year" }).click();
  assert.deepEqual(await asked(page), ["2026-03", "2026-03", "2026-01,2026-02"]);
});

test("a late answer does not reach the next user's calendar", inBrowser, async (t) => {
  const page = await open(t, 'month="2026-03"');
  await page.evaluate(() => {
    document.querySelector("daybits-calendar").signIns = daybitsCalendar.SignIns.fromDates([]);
    asked[0].resolve(daybitsCalendar.SignIns.fromDates(["2026-03-01"]));
  });
  assert.equal(await stateOf(page, "2026-03-01"), "missed");
});

const assign = (page, settings) =>
  page
    .locator("daybits-calendar")
    .evaluate((element, settings) => void Object.assign(element, settings), settings);
const checkIn = (page) => page.locator('[part="check-in"]').click();

test("the server's outcome is what is shown", inBrowser, async (t) => {
  const page = await open(t);
  await page.evaluate(() =>
    addEventListener("reward", ({ detail }) => document.body.append(detail.id)),
  );
  for (const answer of ["refusal", "new Response(JSON.stringify(refusal), { status: 409 })"]) {
    await page.click('[data-date="2026-05-06"]');
    await page.evaluate(
      `refusal = { accepted: false, reason: "quota" }; asked.at(-1).resolve(${answer})`,
    );
    assert.equal(await textOf(page, "refused"), "No make-ups are left for that month.");
    assert.equal(await stateOf(page, "2026-05-06"), "can_make_up");
  }
  await page.click('[data-date="2026-05-06"]');
  await page.evaluate(() =>
    asked
      .at(-1)
      .resolve(Response.json({ accepted: false, reason: "already_signed" }, { status: 409 })),
  );
  await page.locator('[data-date="2026-05-06"][data-state=signed]').waitFor();

  await checkIn(page);
  const earned = [{ kind: "milestone", at: 30, id: "its id" }];
  await page.evaluate(
    (earned) => asked.at(-1).resolve({ accepted: true, streak: { length: 30 }, earned }),
    earned,
  );
  assert.equal(await textOf(page, "streak"), "30 day streak");
  assert.equal(
    await page.getByRole("status").textContent(),
    "Checked in: May 13, 2026. 30 day streakYou earned the 30-day reward!",
  );
  assert.equal(await page.getByText("its id").count(), 1);
});

test("the quota shows beforehand, and a refusal is explained", inBrowser, async (t) => {
  const page = await open(t, 'makeups-per-month="1"');
  assert.equal(await textOf(page, "makeups"), "Make-ups left this month: 0");
  for (const [date, reason] of [
    ["06", /No make-ups are left/],
    ["01", /no longer/],
    ["20", /not come/],
  ]) {
    await page.click(`[data-date="2026-05-${date}"]`);
    assert.match(await textOf(page, "refused"), reason);
  }
  assert.deepEqual(await asked(page), []);
});

test("nothing of one user reaches the next", inBrowser, async (t) => {
  const page = await open(t, 'makeups-per-month="3" user="ada"');
  await checkIn(page);
  await page.evaluate(() => asked[0].resolve());
  await assign(page, { user: "bob" });
  assert.deepEqual(
    [await stateOf(page, "2026-05-13"), await page.getByRole("status").textContent()],
    ["unknown", ""],
  );

  await checkIn(page);
  await assign(page, { signIns: `${days}` });
  await page.evaluate(() => asked[1].resolve());
  assert.deepEqual(
    [
      await stateOf(page, "2026-05-03"),
      await stateOf(page, "2026-05-13"),
      await textOf(page, "check-in"),
    ],
    ["signed", "today", "Check in"],
  );
  await assign(page, { madeUp: `${SignIns.fromDates(["2026-05-02"])}`, signIns: `${days}` });
  assert.equal(await stateOf(page, "2026-05-02"), "made_up");
});

test("a press survives a redraw, and the page does not jump", inBrowser, async (t) => {
  const page = await open(t, 'view="year" style="margin-bottom: 200vh"');
  await page.locator('[part="check-in"]').hover();
  await page.mouse.down();
  await page.evaluate(() => asked[0].resolve(daybitsCalendar.SignIns.fromDates([])));
  await page.mouse.up();
  await page.evaluate(() => scrollTo(0, 600));
  await page.evaluate(() => asked[1].resolve());
  assert.deepEqual(
    [await textOf(page, "check-in"), await page.evaluate(() => scrollY)],
    ["Checked in today", 600],
  );
});

test("a long streak takes a few requests", inBrowser, async (t) => {
  const page = await open(t);
  const dates = Array.from({ length: 487 }, (_, back) =>
    new Date(Date.UTC(2026, 4, 12 - back)).toISOString().slice(0, 10),
  );
  const values = SignIns.fromDates(dates).toMonths();
  const months = (list) =>
    `${SignIns.fromMonths(list.split(",").map((month) => [month, values[month] ?? null]))}`;
  await assign(page, { signIns: months("2026-05") });
  for (let at = 0; at < 3; at++) {
    await page.evaluate(
      ([at, days]) => asked[at].resolve(days),
      [at, months((await asked(page))[at])],
    );
  }
  assert.deepEqual(
    [await textOf(page, "streak"), (await asked(page)).length],
    ["487 day streak", 3],
  );
});

test(
  "Retry stays while a day is missing, and a hung request holds up no other",
  inBrowser,
  async (t) => {
    const page = await open(t, 'month="2026-03"');
    await page.evaluate(() => asked[0].reject());
    await page.getByRole("button", { name: "Year" }).click();
    await page.getByRole("button", { name: "Retry" }).click();
    await page.evaluate(() =>
      asked[2].resolve(daybitsCalendar.SignIns.fromMonths({ "2026-03": null })),
    );
    assert.deepEqual(await asked(page), ["2026-03", "2026-01,2026-02", "2026-03"]);
    assert.deepEqual(
      [await stateOf(page, "2026-03-01"), await stateOf(page, "2026-02-01")],
      ["missed", "unknown"],
    );
  },
);

test("a double tap or a held key on a year's day only opens its month", inBrowser, async (t) => {
  const page = await open(t, 'view="year"', { viewport: { width: 320, height: 700 } });
  await assign(page, { signIns: `${SignIns.fromDates([])}`, makeupDays: 200 });
  await page.dblclick('[data-date="2026-04-18"]');
  await assign(page, { view: "year" });
  await page.keyboard.down("Enter");
  await page.keyboard.down("Enter");
  assert.deepEqual([await textOf(page, "title"), (await asked(page)).slice(1)], ["April 2026", []]);
});

test("a read-only calendar offers nothing, and days take custom content", inBrowser, async (t) => {
  const page = await open(t, "readonly");
  assert.doesNotMatch(await page.locator(".daybits").innerHTML(), /Can make up/);
  await page.locator("daybits-calendar").evaluate((element) => {
    element.innerHTML = '<em slot="2026-05-02">slotted</em>';
    element.renderDay = ({ date }) =>
      date.endsWith("01") ? "<b>text</b>" : date.endsWith("05") ? new Option("element") : null;
  });
  for (const text of ["slotted", "<b>text</b>", "element"])
    assert.ok(await page.getByText(text, { exact: true }).isVisible(), text);
});

test("today is on screen in a narrow year, right to left too", inBrowser, async (t) => {
  for (const locale of ["en_US", "ar", "fa", "he"]) {
    const page = await open(t, `view="year" locale="${locale}"`, {
      viewport: { width: 320, height: 700 },
    });
    const { x } = await page.locator("[aria-current]").boundingBox();
    assert.ok(x > 20 && x < 300, locale);
  }
});

test("with no today set, the page turns over at midnight", inBrowser, async (t) => {
  const page = await openPage(t);
  await page.clock.install({ time: "2026-05-31T23:59:30Z" });
  await page.setContent(
    `<daybits-calendar time-zone="UTC" sign-ins="${SignIns.fromDates([])}"></daybits-calendar>`,
  );
  await page.addScriptTag({ path: resolve("daybits/calendar/global.js") });
  await page.click('[data-date="2026-05-05"]');
  await page.clock.runFor(31_000);
  assert.deepEqual(
    [await textOf(page, "title"), await stateOf(page, "2026-06-01")],
    ["June 2026", "today"],
  );
});

test("the keyboard reaches every day", inBrowser, async (t) => {
  const page = await open(t);
  for (let stop = 0; stop < 5; stop++) await page.keyboard.press("Tab");
  const moves = `ArrowLeft 2026-05-12, ArrowUp 2026-05-05, End 2026-05-10, ArrowRight 2026-05-11, Control+End 2026-05-31,
    Home 2026-05-25, ArrowDown 2026-06-01, ArrowLeft 2026-05-31, PageUp 2026-04-30, Shift+PageDown 2027-04-30, Control+Home 2027-04-01`;
  for (const [key, date] of moves.split(",").map((move) => move.trim().split(" "))) {
    await page.keyboard.press(key);
    assert.equal(await page.locator("td:focus").getAttribute("data-date"), date, key);
  }
  await page
    .locator("daybits-calendar")
    .evaluate((element) => element.setAttribute("month", "2026-05"));
  await page.keyboard.press("Space");
  assert.deepEqual(await asked(page), ["2026-05-13"]);
});

test("labels are replaceable text, and Chinese is built in", inBrowser, async (t) => {
  const page = await open(t, `locale="zh-CN" labels='{"checkIn": "<img src=x>"}'`);
  assert.deepEqual(
    [await textOf(page, "title"), await textOf(page, "check-in")],
    ["2026年5月", "<img src=x>"],
  );
});

for (const colorScheme of ["light", "dark"]) {
  test(`${colorScheme}: accessible, and no wider than a 320 px screen`, inBrowser, async (t) => {
    for (const view of ["month", "year", "week", "strip", "range"]) {
      const page = await open(t, `view="${view}" days="90" prizes="+5,+10"`, {
        colorScheme,
        viewport: { width: 320, height: 1400 },
      });
      await page.evaluate(
        (html) => document.body.insertAdjacentHTML("beforeend", html),
        renderCalendar(days, { view, days: 30, today: "2026-05-13", rewardEvery: 9 }),
      );
      await assertAccessible(page, "daybits-calendar, .daybits");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    }
  });
}

test("Retry sends again and hands on the focus; a new user has no days", inBrowser, async (t) => {
  const page = await open(t, 'user="ada"');
  await page.evaluate(() =>
    addEventListener("beforecheckin", (event) => event.preventDefault(), { once: true }),
  );
  await checkIn(page);
  assert.deepEqual(await asked(page), []);
  await page.click('[data-date="2026-05-06"]');
  await page.evaluate(() => asked[0].reject());
  await page.getByRole("button", { name: "Retry" }).press("Enter");
  await page.evaluate(() => asked[1].resolve());
  assert.equal(await page.locator("td:focus").getAttribute("data-state"), "made_up");
  await assign(page, { user: "bob" });
  assert.equal(await stateOf(page, "2026-05-12"), "unknown");
});
