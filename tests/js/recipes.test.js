// Each recipe of examples/recipes, over HTTP on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { CheckIns, checkInHandler, MemoryStore } from "daybits";
import express from "express";
import { Hono } from "hono";
import { sign } from "hono/jwt";
import { validator } from "hono/validator";
import { checkInApi } from "../../examples/recipes/bearer.js";
import * as forExpress from "../../examples/recipes/express.js";
import * as forHono from "../../examples/recipes/hono.js";
import * as nextRoute from "../../examples/recipes/next/app/api/check-ins/route.js";
import { fixDate, inBrowser, openPage, resolve } from "./browser.js";

const newCheckIns = () => new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}", { points: [5] });
const credits = (pay) => pay.mock.calls.map(({ arguments: [uid, { points }] }) => [uid, points]);
const validateJson = validator("json", (body) => body);

async function listen(t, listener) {
  t.mock.method(Date, "now", () => Date.parse("2026-05-13T12:00Z"));
  const server = createServer(listener).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function ask(url, { query = "", headers, ...init } = {}) {
  const all = { "x-user": "7", "content-type": "application/json", ...headers };
  const reply = await fetch(`${url}/api/check-ins${query}`, { ...init, headers: all });
  return { code: reply.status, cache: reply.headers.get("cache-control"), ...(await reply.json()) };
}
const post = (body, headers) => ({ method: "POST", body, headers });

async function assertServes(url) {
  const outcome = await ask(url, post("{}"));
  assert.deepEqual([outcome.code, outcome.date, outcome.cache], [200, "2026-05-13", "no-store"]);
  assert.equal((await ask(url, post('{"date": "2026-05-14"}'))).reason, "future");
  assert.equal((await ask(url)).streak.length, 1);
  for (const [request, code] of [
    [{ query: "?start=soon" }, 400],
    [{ method: "DELETE" }, 405],
    [post(JSON.stringify({ note: "x".repeat(2000) })), 413],
    [post("{}", { "content-type": "text/plain" }), 415],
  ]) {
    assert.equal((await ask(url, request)).code, code);
  }
}

async function assertKnowsUsers(url) {
  assert.equal((await ask(url, { headers: { "x-user": "8" } })).streak.length, 0);
  assert.equal((await ask(url, post("{}", { "x-user": "" }))).code, 401);
}

for (const parsers of [[], [express.json()]]) {
  test(`Express${parsers.length ? " behind express.json()" : ""}`, async (t) => {
    const app = express().use(...parsers, (req, res, next) => {
      res.locals.userId = req.get("x-user") || undefined;
      next();
    });
    const pay = t.mock.fn();
    app.use("/api/check-ins", forExpress.checkInRoutes(newCheckIns(), { pay }));
    const url = await listen(t, app);
    await assertServes(url);
    assert.deepEqual(credits(pay), [["7", 5]]);
    await assertKnowsUsers(url);
  });
}

test("the handler mounted directly in Express names the fix", async (t) => {
  const app = express().use(checkInHandler(newCheckIns(), { user: () => 7 }));
  app.use((error, _req, res, _next) => res.status(500).json({ error: `${error}` }));
  assert.match((await ask(await listen(t, app))).error, /^TypeError: .*recipes\/express\.js/);
});

for (const isValidated of [false, true]) {
  test(`Hono${isValidated ? " behind its validator" : ""}`, async (t) => {
    const app = new Hono().use((c, next) => {
      c.set("userId", c.req.header("x-user") || undefined);
      return next();
    });
    if (isValidated) app.post("*", validateJson);
    const pay = t.mock.fn();
    app.route("/api/check-ins", forHono.checkInRoutes(newCheckIns(), { pay }));
    const url = await listen(t, getRequestListener(app.fetch));
    await assertServes(url);
    assert.deepEqual(credits(pay), [["7", 5]]);
    await assertKnowsUsers(url);
  });
}

test("a body that Hono's validator has read is named as the cause", async (t) => {
  const onError = t.mock.fn();
  const handle = checkInHandler(newCheckIns(), { user: () => 7, onError });
  const app = new Hono().post("*", validateJson, (c) => handle(c.req.raw));
  const { code, error } = await ask(await listen(t, getRequestListener(app.fetch)), post("{}"));
  assert.equal(code, 503);
  assert.match(error, /body was read before .* cloneRawRequest/);
  assert.equal(onError.mock.calls[0].arguments[0].message, error);
});

// tests/hosts runs it in Next.js itself.
test("the Next.js route", async (t) => {
  const route = (request) => (request.method === "POST" ? nextRoute.POST : nextRoute.GET)(request);
  await assertServes(await listen(t, getRequestListener(route)));
});

test("a bearer token across origins", inBrowser, async (t) => {
  const script = readFileSync(resolve("daybits/calendar/global.js"));
  const pages = express()
    .get("/calendar.js", (_, res) => res.type("js").send(script))
    .get("/", (_, res) =>
      res.send(`<daybits-calendar></daybits-calendar><script src="/calendar.js"></script>`),
    );
  const [origin, stranger] = [await listen(t, pages), await listen(t, pages)];
  const [checkIns, key] = [newCheckIns(), "a key for this test"];
  const api = await listen(t, getRequestListener(checkInApi(checkIns, { origin, key }).fetch));
  const src = `${api}/api/check-ins`;
  const bearer = async (claims, key) => ({ authorization: `Bearer ${await sign(claims, key)}` });
  const headers = await bearer({ sub: "ada" }, key);

  const page = await openPage(t);
  await fixDate(page, Date.now());
  await page.goto(origin);
  const calendar = page.locator("daybits-calendar");
  await calendar.evaluate((element, all) => void Object.assign(element, all), { headers, src });
  await page.getByRole("button", { name: "Check in" }).click();
  await page.getByRole("button", { name: "Checked in today" }).waitFor();
  assert.equal((await checkIns.status("ada", "2026-05-13")).streak.length, 1);

  const statusWith = (headers) =>
    page.evaluate(async ([src, headers]) => (await fetch(src, { headers })).status, [src, headers]);
  assert.equal(await statusWith({}), 401);
  assert.equal(await statusWith(await bearer({ sub: "ada", exp: 1 }, key)), 401);
  assert.equal(await statusWith(await bearer({ sub: "ada" }, "another key")), 401);
  await page.goto(stranger);
  await assert.rejects(statusWith(headers), /Failed to fetch/);
});
