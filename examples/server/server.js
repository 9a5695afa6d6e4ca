// `make example` starts it. It has no session and trusts `?user=`, so it stays on loopback.
import { createRequire } from "node:module";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { CheckIns, checkInHandler, dateOf } from "daybits";
import { Hono } from "hono";
import { connect } from "./database.js";

process.on("uncaughtException", (error) => {
  console.error(`The example cannot run: ${error.message || Object(error).code}`);
  process.exit(1);
});

const { store, sql } = await connect();
const PRICES = new Map(Object.entries({ cards: 10, freezes: 50 }));
const rules = { points: [10, 10, 20, 20, 30, 30, 50], monthTotals: { 3: 100 }, board: true };
const makeups = { makeupKeys: "makeup:{uid}:{yyyyMM}", makeupDays: 7, makeupCards: true };
const checkIns = new CheckIns(store, "sign:{uid}:{yyyyMM}", { ...rules, ...makeups });

// The key pays each reward and order once. Orders are numbered, so two cannot spend one balance.
await sql(`CREATE TABLE IF NOT EXISTS entries (uid TEXT, id TEXT, points INTEGER, number INTEGER,
  day TEXT, owed TEXT, PRIMARY KEY (uid, id), UNIQUE (uid, number))`);
const CREDIT = "INSERT INTO entries (uid, id, points) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
const CHARGE = "INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
const WALLET = `SELECT CAST(coalesce(sum(points), 0) AS INTEGER) AS balance,
  coalesce(max(number), 0) AS orders FROM entries WHERE uid = $1`;
const OWED = "SELECT * FROM entries WHERE uid = $1 AND owed IS NOT NULL ORDER BY number";

/** A charge notes what is owed, so that the next visit finishes a sale that a crash cut short. */
async function deliver(/** @type {string} */ uid) {
  for (let order = await sql(OWED, uid); order; order = await sql(OWED, uid)) {
    await checkIns.adjust(uid, order.day, order.id, { [order.owed]: 1 });
    await sql("UPDATE entries SET owed = NULL WHERE uid = $1 AND id = $2", uid, order.id);
  }
}

function user(/** @type {Request} */ request) {
  const query = new URL(request.url).searchParams;
  return { id: query.get("user") || "ada", timeZone: query.get("zone") || "UTC" };
}
const handle = checkInHandler(checkIns, {
  user,
  pay: (uid, reward) => sql(CREDIT, uid, reward.id, reward.points),
  claim: ["month_total"],
});

const app = new Hono();
app.onError((why, c) => c.json({ error: why.message }, Object(why).kind === "invalid" ? 400 : 503));
app.all("/api/check-ins", (c) => handle(c.req.raw));
app.get("/api/account", async (c) => {
  const { id: uid, timeZone } = user(c.req.raw);
  await deliver(uid);
  const board = await checkIns.leaderboard(dateOf(Date.now(), timeZone));
  return c.json({ ...(await sql(WALLET, uid)), prices: Object.fromEntries(PRICES), board });
});
app.put("/api/orders/:item/:id{[\\w-]{1,64}}", async (c) => {
  const { id: uid, timeZone } = user(c.req.raw);
  const [item, id] = [c.req.param("item"), `order:${c.req.param("id")}`];
  const [price, today] = [PRICES.get(item), dateOf(Date.now(), timeZone)];
  if (!price) return c.json({ error: "the shop sells cards and freezes" }, 404);
  for (;;) {
    const { balance, orders } = await sql(WALLET, uid);
    if (await sql("SELECT 1 FROM entries WHERE uid = $1 AND id = $2", uid, id)) break;
    if (balance < price) return c.json({ error: "you have too few points" }, 402);
    if (orders >= 1000) return c.json({ error: "an account holds at most 1,000 orders" }, 409);
    await sql(CHARGE, uid, id, -price, orders + 1, today, item); // It may lose a race.
  }
  await deliver(uid);
  return c.json({ sold: true });
});
const calendar = createRequire(import.meta.url).resolve("daybits/calendar/global.js");
app.get("/calendar.js", serveStatic({ path: calendar }));
app.get("*", serveStatic({ root: `${import.meta.dirname}/page` }));
const address = { hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) };
serve({ fetch: app.fetch, ...address }, ({ port }) => console.log(`http://127.0.0.1:${port}`));
