// The tour, the playground and the server.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Bitmap } from "daybits";
import { assertAccessible, inBrowser, openPage } from "./browser.js";
import { live, root, startRedis } from "./redis.js";

// A zone where it is about noon, so that the day cannot turn during a test.
const hours = new Date().getUTCHours() - 12;
const TIME_ZONE = `Etc/GMT${hours < 0 ? "" : "+"}${hours}`;
const daysAgo = (days) =>
  new Date(Date.now() - hours * 36e5 - days * 864e5).toISOString().slice(0, 10);
const slot = (uid, date) => [`sign:${uid}:${date.slice(0, 7).replace("-", "")}`, date.slice(8) - 1];

async function startServer(t, REDIS_URL = "") {
  const server = spawn(process.execPath, ["examples/server/server.js"], {
    cwd: root,
    env: { PORT: "0", REDIS_URL, TIME_ZONE },
  });
  t.after(() => server.kill());
  const url = String(await once(server.stdout, "data")).trim();
  return { url, ask: async (path, method) => (await fetch(url + path, { method })).json() };
}

test("the tour", () => {
  assert.match(
    String(execFileSync(process.execPath, ["examples/tour.js"], { cwd: root })),
    /streak: 5 days, since 2026-04-28/,
  );
});

async function openPlayground(t) {
  const page = await openPage(t);
  await page.goto(pathToFileURL(`${root}/dist/playground/index.html`).href);
  const shown = async () => [
    await page.locator("td[data-state=signed]").count(),
    (await page.locator("#problem, #reading").allInnerTexts()).join(" "),
  ];
  return { page, shown };
}

test("the playground recognises a value, or asks", inBrowser, async (t) => {
  const { page, shown } = await openPlayground(t);
  await assertAccessible(page, "main");
  const dump = Bitmap.fromHex("e0").toDump().toString("hex").replace(/../g, "\\x$&");
  for (const [value, days, says] of [
    ['"\\xe0\\n F"', 9, /redis-cli output/],
    [`"${dump}"`, 3, /DUMP/],
    ["6ef8", 10, /as hex/],
    ["4A==", 3, /base64/],
    ["null", 0, /missing key/],
    ["OK", 0, /reply to GET in Value/],
    ["1234", 0, /hex or a BITFIELD reply.*Written as/],
    ['"\\xef\\xbf\\xbd"', 20, /decodes as text/],
    ["6ef80a", 12, /newline/],
    ["ffffffff", 0, /Check Month/],
    ["<b>", 0, /Written as/],
    ["7", 0, /GET uN/],
  ]) {
    await page.fill("[name=value]", value);
    const [signed, text] = await shown();
    assert.equal(signed, days, value);
    assert.match(text, says);
    assert.doesNotMatch(text, /stray|shift|Bitmap/);
  }
  await page.fill("[name=width]", "3");
  assert.equal(
    await page.locator("td[data-state=signed]").first().getAttribute("data-date"),
    "2026-05-01",
  );
});

test("the playground reads the files that redis-cli leaves", inBrowser, async (t) => {
  const { page, shown } = await openPlayground(t);
  for (const [bytes, days, how] of [
    [[0xf0, 0x0a], 4, "last newline"],
    [[...Bitmap.fromHex("e0").toDump(), 0x0a], 3, "DUMP"],
  ]) {
    await page.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "value"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }, bytes);
    await page.locator("#reading", { hasText: how }).waitFor();
    assert.equal((await shown())[0], days);
  }
});

test("the server works without Redis", async (t) => {
  const { ask } = await startServer(t);
  for (const back of [0, 1]) assert.ok((await ask(`/sign?date=${daysAgo(back)}`, "POST")).accepted);
  assert.equal((await ask(`/sign?date=${daysAgo(90)}`, "POST")).reason, "too_old");
  assert.deepEqual(
    [
      await ask("/signed"),
      await ask("/signed?uid=2"),
      await ask("/dau"),
      (await ask("/streak")).length,
    ],
    [true, false, 1, 2],
  );
  assert.equal(await ask("/count"), daysAgo(0).endsWith("-01") ? 1 : 2);
  assert.match((await ask("/signed?date=soon")).error, /not a date/);
});

test("a click sets the bit in Redis, with an expiry", {
  skip: live.skip || inBrowser.skip,
}, async (t) => {
  const { redis, path } = await startRedis(t);
  const [{ url }, page] = [await startServer(t, path), await openPage(t)];
  assert.match(await (await fetch(url)).text(), /data-state="today"/);
  await page.goto(url);
  await page.getByRole("button", { name: "Check in" }).click();
  await page.getByRole("button", { name: "Checked in today" }).waitFor();
  const [key, offset] = slot(1001, daysAgo(0));
  assert.equal(await redis.getbit(key, offset), 1);
  assert.ok((await redis.ttl(key)) > 399 * 86400);
  await page.getByLabel("Previous").dblclick();
  await page.locator("[role=grid] [data-state=missed]").first().waitFor();
});

test("twenty simultaneous clicks on two servers pay one reward", live, async (t) => {
  const { redis, path } = await startRedis(t);
  for (let back = 1; back <= 6; back++) await redis.setbit(...slot(7, daysAgo(back)), 1);
  const servers = [await startServer(t, path), await startServer(t, path)];
  const clicks = Array.from({ length: 20 }, (_, click) =>
    servers[click % 2].ask("/sign?uid=7", "POST"),
  );
  assert.deepEqual(
    (await Promise.all(clicks)).flatMap((decision) => decision.rewards),
    [7],
  );
});

test("a frozen Redis fails each waiting user, and the server recovers", live, async (t) => {
  const { path, server } = await startRedis(t);
  const { url, ask } = await startServer(t, path);
  server.kill("SIGSTOP");
  const replies = [1, 2, 3].map((uid) => fetch(`${url}/sign?uid=${uid}`, { method: "POST" }));
  const statuses = (await Promise.all(replies)).map((reply) => reply.status);
  assert.deepEqual(statuses, [503, 503, 503]);
  server.kill("SIGCONT");
  assert.equal((await ask("/sign?uid=1", "POST")).streak.length, 1);
});

test("a bad setting stops the server at its start", () => {
  for (const [env, says] of [
    [{ TIME_ZONE: "Mars/Olympus" }, /Mars/],
    [{ PORT: "eighty" }, /port/],
    [{ REDIS_URL: `${root}/no-such.sock` }, /ENOENT/],
  ]) {
    const options = { cwd: root, env: { PORT: "0", ...env }, timeout: 30_000 };
    const { status, stderr } = spawnSync(process.execPath, ["examples/server/server.js"], options);
    assert.deepEqual([status, says.test(stderr)], [1, true], String(stderr));
  }
});
