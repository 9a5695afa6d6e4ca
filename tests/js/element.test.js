// <daybits-calendar> in real Chromium.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bitmap, SignIns } from "daybits";
import { renderMonth, renderYear } from "daybits/calendar";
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
    for (const [view, render] of [
      ["month", renderMonth],
      ["year", renderYear],
    ]) {
      const page = await open(t, `view="${view}"`, {
        colorScheme,
        viewport: { width: 320, height: 1400 },
      });
      await page.evaluate(
        (html) => document.body.insertAdjacentHTML("beforeend", html),
        render(days, { today: "2026-05-13", rewardEvery: 9 }),
      );
      await assertAccessible(page, "daybits-calendar, .daybits");
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    }
  });
}
