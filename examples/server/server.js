// node examples/server/server.js, with REDIS_URL, PORT and TIME_ZONE if wanted.
// It trusts the uid in the query, so it listens on loopback only.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { checkInHandler, DaybitsError, dateOf } from "daybits";
import { renderMonth } from "daybits/calendar";
import { openService, pay } from "./service.js";

const { REDIS_URL, PORT = "3000", TIME_ZONE = "UTC" } = process.env;
const { checkIns, dau, ping } = openService(REDIS_URL);
const script = readFileSync(createRequire(import.meta.url).resolve("daybits/calendar/global.js"));
const handle = checkInHandler(checkIns, { timeZone: TIME_ZONE, user, pay });

/**
 * A uid is an offset in the DAU key, so a large one would allocate up to 512 MiB.
 * @param {Request} request
 */
function user(request) {
  const uid = new URL(request.url).searchParams.get("uid") ?? "1001";
  return /^\d{1,8}$/.test(uid) ? Number(uid) : null;
}

/** @type {(uid: number, today: string) => Promise<string>} */
async function page(uid, today) {
  const { signIns, madeUp, rules } = await checkIns.status(uid, today);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Check in</title>
<daybits-calendar src="/api/check-ins?uid=${uid}">
  ${renderMonth(signIns, { ...rules, today, madeUp })}
</daybits-calendar>
<script src="/calendar.js"></script>`;
}

/** @type {(uid: number, date: string, today: string) => Promise<Response>} */
async function sign(uid, date, today) {
  const outcome = await checkIns.checkIn(uid, today, { date });
  for (const reward of outcome.unpaid) {
    pay(uid, reward);
    await checkIns.markPaid(uid, reward.id);
  }
  const isSigned = outcome.accepted || outcome.reason === "already_signed";
  const rewards = outcome.earned.map((reward) => reward.at);
  return Response.json({ ...outcome, rewards }, { status: isSigned ? 200 : 409 });
}

/** @type {(request: Request) => Promise<Response>} */
async function answer(request) {
  const { pathname, searchParams } = new URL(request.url);
  if (pathname === "/api/check-ins") return handle(request);
  const uid = user(request);
  if (uid === null) throw new DaybitsError("uid is a number of up to 8 digits");
  const today = dateOf(Date.now(), TIME_ZONE);
  const query = Object.fromEntries(searchParams);
  const { date = today, month = today.slice(0, 7), until = month } = query;
  /** @type {(start: string, end: string) => Promise<import("daybits").Status>} */
  const status = (start, end) => checkIns.status(uid, today, { start, end });
  /** @type {(type: string) => ResponseInit} */
  const typed = (type) => ({ headers: { "content-type": `${type}; charset=utf-8` } });
  switch (`${request.method} ${pathname}`) {
    case "GET /":
      return new Response(await page(uid, today), typed("text/html"));
    case "GET /calendar.js":
      return new Response(script, typed("text/javascript"));
    case "POST /sign":
      return sign(uid, date, today);
    case "GET /signed":
      return Response.json((await status(date, date)).signIns.has(date));
    case "GET /count": {
      const { signIns } = await status(`${month}-01`, `${month}-01`);
      return Response.json(signIns.monthGrid(month, today).signed);
    }
    case "GET /streak":
      return Response.json((await status(today, today)).streak);
    case "GET /dau":
      return Response.json(await dau(date));
    case "GET /days": {
      const { signIns, madeUp } = await status(`${month}-01`, `${until}-01`);
      return Response.json({ signIns, madeUp });
    }
    default:
      return Response.json({ error: "not found" }, { status: 404 });
  }
}

/** @type {(error: Error) => Response} */
function failure(error) {
  const isBadInput = error instanceof DaybitsError && /invalid|range|limit/.test(error.kind);
  return Response.json({ error: error.message }, { status: isBadInput ? 400 : 503 });
}

/** @type {(incoming: import("node:http").IncomingMessage) => Promise<Request>} */
async function toRequest(incoming) {
  const { method, headers, url } = incoming;
  const body = method === "POST" ? Readable.toWeb(incoming) : null;
  const init = /** @type {RequestInit} */ ({ method, headers, body, duplex: "half" });
  return new Request(`http://localhost${url}`, init);
}

const server = createServer(async (incoming, outgoing) => {
  const response = await toRequest(incoming).then(answer).catch(failure);
  outgoing.writeHead(response.status, Object.fromEntries(response.headers));
  outgoing.end(Buffer.from(await response.arrayBuffer()));
});

await ping();
server.listen(Number(PORT), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}`);
});
