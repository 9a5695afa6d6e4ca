// node examples/server/server.js, with REDIS_URL, PORT and TIME_ZONE if wanted.
// It trusts the uid in the query, so it listens on loopback only.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dateOf } from "daybits";
import { renderMonth } from "daybits/calendar";
import { RULES, Service } from "./service.js";
import { memoryStore, redisStore } from "./store.js";

const { REDIS_URL, PORT = "3000", TIME_ZONE = "UTC" } = process.env;
const service = new Service(REDIS_URL ? redisStore(REDIS_URL) : memoryStore());
const script = readFileSync(createRequire(import.meta.url).resolve("daybits/calendar/global.js"));

/** @type {(uid: number, today: string) => Promise<string>} */
async function page(uid, today) {
  const { signIns, madeUp } = await service.days(uid, today, today);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Check in</title>
<daybits-calendar sign-ins="${signIns}" made-up="${madeUp}" today="${today}" reward-every="${RULES.rewardEvery}"
  makeup-days="${RULES.makeupDays}" makeups-per-month="${RULES.makeupsPerMonth}">
  ${renderMonth(signIns, { ...RULES, today, madeUp })}
</daybits-calendar>
<script>
  addEventListener("checkin", ({ detail }) =>
    detail.respondWith(fetch("/sign?uid=${uid}&date=" + detail.date, { method: "POST" })));
  addEventListener("needmonths", ({ detail: { months, respondWith } }) =>
    respondWith(fetch("/days?uid=${uid}&month=" + months[0] + "&until=" + months.at(-1)).then((reply) => reply.json())));
</script>
<script src="/calendar.js"></script>`;
}

/** @type {(method: string | undefined, url: URL) => Promise<[number, string, string | Buffer]>} */
async function answer(method, { pathname, searchParams }) {
  /** @type {(value: unknown, status?: number) => [number, string, string]} */
  const json = (value, status = 200) => [status, "application/json", JSON.stringify(value)];
  const today = dateOf(Date.now(), TIME_ZONE);
  const {
    uid: user = "1001",
    date = today,
    month = today.slice(0, 7),
    until = month,
  } = Object.fromEntries(searchParams);
  // A uid is an offset in the DAU key, so a large one would allocate up to 512 MiB.
  if (!/^\d{1,8}$/.test(user)) return json({ error: "uid is a number of up to 8 digits" }, 400);
  const uid = Number(user);
  switch (`${method} ${pathname}`) {
    case "GET /":
      return [200, "text/html", await page(uid, today)];
    case "GET /calendar.js":
      return [200, "text/javascript", script];
    case "POST /sign": {
      const decision = await service.checkIn(uid, date, today);
      return json(decision, decision.accepted || decision.reason === "already_signed" ? 200 : 409);
    }
    case "GET /signed":
      return json(await service.isSigned(uid, date));
    case "GET /count":
      return json(await service.monthCount(uid, month));
    case "GET /streak":
      return json(await service.streak(uid, today));
    case "GET /dau":
      return json(await service.dau(date));
    case "GET /days":
      return json(await service.days(uid, `${month}-01`, `${until}-01`));
    default:
      return json({ error: "not found" }, 404);
  }
}

const server = createServer(async (request, response) => {
  try {
    const [status, type, body] = await answer(
      request.method,
      new URL(request.url ?? "", "http://localhost"),
    );
    response.writeHead(status, { "content-type": `${type}; charset=utf-8` }).end(body);
  } catch (error) {
    const { kind, message } = /** @type {import("daybits").DaybitsError} */ (error);
    response
      .writeHead(kind ? 400 : 500, { "content-type": "application/json" })
      .end(JSON.stringify({ error: message }));
  }
});
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(
    `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
  );
});
