// The example app, as a process of its own on each store.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import Database from "better-sqlite3";
import { assertAccessible, inBrowser, openPage } from "./browser.js";
import { freePorts, live, root, startRedis } from "./redis.js";
import { liveSql, startSql } from "./sql.js";

// It is 13 May in UTC, and 14 May in Tokyo.
const NOW = Date.parse("2026-05-13T20:00Z");
const SERVER = join(root, "examples/server");
const COMMAND = [`--import=data:text/javascript,Date.now=()=>${NOW}`, join(SERVER, "server.js")];

function newFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function start(t, cwd, env) {
  const server = spawn(process.execPath, COMMAND, { cwd, env: { PORT: "0", ...env } });
  t.after(() => server.kill());
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const closed = once(server, "close");
  const [line] = await Promise.race([once(server.stdout, "data"), closed]);
  const url = String(line).trim();
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+$/, log);

  async function ask(method, path, json) {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(`${url}/api/${path}`, {
      method,
      headers,
      body: JSON.stringify(json),
    });
    return { code: reply.status, ...(await reply.json()) };
  }
  return {
    url,
    ask,
    post: (json) => ask("POST", "check-ins", json),
    buy: async (item, order) => (await ask("PUT", `orders/${item}/${order}`)).code,
    crash: () => server.kill("SIGKILL") && closed,
    async holdings() {
      const { balance } = await ask("GET", "account");
      const { cards, freezes } = await ask("GET", "check-ins");
      return { balance, cards, freezes };
    },
  };
}

async function earnAndSpend(t, env) {
  const folder = newFolder(t);
  const apps = [await start(t, folder, env), await start(t, folder, env)];
  const [app] = apps;
  const race = (act) => Promise.all(Array.from({ length: 10 }, (_, n) => act(apps[n % 2], n)));
  const sorted = async (codes) => (await codes).sort();

  assert.equal(await app.buy("cards", "early"), 402);
  const clicks = await race((app) => app.post({}));
  assert.equal(clicks.filter(({ code }) => code === 200).length, 1);
  assert.equal(clicks.flatMap(({ paid }) => paid).length, 1);
  assert.deepEqual(await app.holdings(), { balance: 10, cards: 0, freezes: 0 });

  for (const date of ["2026-05-12", "2026-05-11"]) {
    assert.equal((await app.post({ date })).reason, "no_cards");
    assert.deepEqual(await race((app) => app.buy("cards", date)), Array(10).fill(200));
    assert.deepEqual(await app.holdings(), { balance: 0, cards: 1, freezes: 0 });
    assert.equal((await app.post({ date })).code, 200);
  }

  const [chest] = (await app.ask("GET", "check-ins")).unpaid;
  assert.equal((await app.holdings()).balance, 20);
  const claims = race(async (app) => (await app.post({ claim: chest.id })).code);
  assert.deepEqual(await sorted(claims), [200, ...Array(9).fill(409)]);
  const orders = race((app, n) => app.buy("freezes", n));
  assert.deepEqual(await sorted(orders), [200, 200, ...Array(8).fill(402)]);
  assert.equal(await app.buy("constructor", "odd"), 404);
  assert.equal(await app.buy("cards", "odd?zone=Mars"), 400);

  const abroad = await app.ask("POST", "check-ins?user=Ada&zone=Asia/Tokyo", {});
  assert.equal(abroad.date, "2026-05-14");
  await Promise.all(apps.map((app) => app.crash()));
  const restarted = await start(t, folder, env);
  assert.deepEqual(await restarted.holdings(), { balance: 20, cards: 0, freezes: 2 });
  assert.deepEqual((await restarted.ask("GET", "account")).board, [
    { rank: 1, uid: "ada", value: 3 },
    { rank: 2, uid: "Ada", value: 1 },
  ]);
  return folder;
}

test("two servers pay and sell once on SQLite", (t) => earnAndSpend(t, {}));

test("two servers pay and sell once on Redis", live, async (t) => {
  const [port] = await freePorts(1);
  const { redis } = await startRedis(t, "--bind", "127.0.0.1", "--port", `${port}`);
  await earnAndSpend(t, { DATABASE_URL: `redis://127.0.0.1:${port}` });
  assert.equal(await redis.getbit("sign:ada:202605", 12), 1);
});

test("two servers pay and sell once on PostgreSQL", liveSql, async (t) => {
  const { url, pool } = await startSql(t, "postgres");
  assert.deepEqual(readdirSync(await earnAndSpend(t, { DATABASE_URL: url })), []);
  const { rows } = await pool.query("SELECT sum(points) FROM entries WHERE uid = 'ada'");
  assert.deepEqual(rows, [{ sum: "20" }]);
});

test("the shop charges for nothing that a user could not hold", async (t) => {
  const folder = newFolder(t);
  const app = await start(t, folder, {});
  const db = new Database(join(folder, "example.db"));
  db.exec("INSERT INTO entries (uid, id, points, number) VALUES ('ada', 'earlier', 100, 999)");
  db.close();
  assert.equal(await app.buy("freezes", "last"), 200);
  assert.equal(await app.buy("freezes", "beyond"), 409);
  assert.equal(await app.buy("freezes", "last"), 200);
  assert.deepEqual(await app.holdings(), { balance: 50, cards: 0, freezes: 1 });
});

test("a sale that a crash cuts short is delivered once", live, async (t) => {
  const { path, server: redis } = await startRedis(t);
  const folder = newFolder(t);
  const first = await start(t, folder, { REDIS_URL: path });
  await first.post({});
  redis.kill("SIGSTOP");
  assert.equal(await first.buy("cards", "a"), 503);
  await first.crash();
  redis.kill("SIGCONT");

  const app = await start(t, folder, { REDIS_URL: path });
  assert.deepEqual(await app.holdings(), { balance: 0, cards: 1, freezes: 0 });
  // This is what a crash just after the delivery leaves.
  const db = new Database(join(folder, "example.db"));
  assert.equal(db.prepare("UPDATE entries SET owed = 'cards' WHERE points < 0").run().changes, 1);
  db.close();
  assert.equal(await app.buy("cards", "a"), 200);
  assert.deepEqual(await app.holdings(), { balance: 0, cards: 1, freezes: 0 });
});

test("the page earns, buys, claims and shows the board", inBrowser, async (t) => {
  const app = await start(t, newFolder(t));
  const page = await openPage(t, { timezoneId: "Asia/Tokyo" });
  await page.clock.setFixedTime(NOW);
  const user = "<img src=x onerror=alert(1)>&";
  const query = new URLSearchParams({ user });
  const shows = (selector, text) =>
    page.locator(selector).getByText(text, { exact: true }).waitFor();
  await page.goto(`${app.url}/?${query}`);
  await page.getByRole("button", { name: "Check in" }).click();
  for (const date of ["2026-05-13", "2026-05-12"]) {
    await shows("#balance", "10");
    await page.getByRole("button", { name: "Buy one for 10" }).click();
    await shows("#cards", "1");
    await page.locator(`[data-date="${date}"][data-state=can_make_up]`).click();
    await page.locator('[part~="confirm"]').click();
    await shows("#cards", "0");
  }
  await page.locator("[data-claim]").click();
  await shows("#balance", "120");
  assert.deepEqual(await page.locator("#board td").allInnerTexts(), ["1", user, "3"]);
  await assertAccessible(page, "body");
});

test("a reload while the store is down says so", {
  skip: live.skip || inBrowser.skip,
}, async (t) => {
  const { path, server: redis } = await startRedis(t);
  const { url } = await start(t, newFolder(t), { REDIS_URL: path });
  const page = await openPage(t);
  redis.kill("SIGSTOP");
  await page.goto(url);
  await page.locator("#problem").getByText("the store does not answer").waitFor();
  redis.kill("SIGCONT");
  await page.reload();
  await page.locator("#balance").getByText("0").waitFor();
});

test("a start that fails prints one line", (t) => {
  const cwd = newFolder(t);
  for (const [env, says] of [
    [{ PORT: "eighty" }, /port/],
    [{ REDIS_URL: join(cwd, "no-such.sock") }, /ENOENT/],
    [{ DATABASE_URL: `postgres:///test?host=${cwd}` }, /ENOENT/],
    [{ DATABASE_URL: join(cwd, "no-such/app.db") }, /directory/],
  ]) {
    const options = { cwd, env: { PORT: "0", ...env }, timeout: 30_000, encoding: "utf8" };
    const { status, stderr } = spawnSync(process.execPath, COMMAND, options);
    assert.equal(status, 1);
    assert.match(stderr, /^The example cannot run: .+\n$/);
    assert.match(stderr, says);
  }
});

test("the server's own code is under 100 lines", () => {
  const files = readdirSync(SERVER).filter((name) => name.endsWith(".js"));
  const code = files.map((name) => readFileSync(join(SERVER, name), "utf8")).join("");
  assert.ok(code.trimEnd().split("\n").length < 100);
});
