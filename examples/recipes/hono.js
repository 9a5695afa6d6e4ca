// Check-ins in Hono: `app.route("/api/check-ins", checkInRoutes(checkIns, { pay }))`, after the
// middleware that calls `c.set("userId", id)` for a signed-in user.

import { checkInHandler } from "daybits";
import { Hono } from "hono";
import { cloneRawRequest } from "hono/request";

/**
 * `pay` credits a reward once, however often it is called. On PostgreSQL, with the primary key
 * (uid, reward):
 *
 *   const CREDIT = "INSERT INTO credits VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
 *   const pay = (uid, reward) => pool.query(CREDIT, [uid, reward.id, reward.points]);
 *
 * @param {import("daybits").CheckIns} checkIns
 * @param {Omit<import("daybits").HandlerOptions, "user">} [options] Such as `pay` and `claim`.
 */
export function checkInRoutes(checkIns, options) {
  const users = new WeakMap();
  const handle = checkInHandler(checkIns, { ...options, user: (request) => users.get(request) });

  /** @type {Hono<{ Variables: { userId?: string } }>} */
  const routes = new Hono();
  return routes.all("/", async (c) => {
    // A validator uses up the body of c.req.raw, and this copy has it again.
    const request = await cloneRawRequest(c.req);
    users.set(request, c.get("userId"));
    return handle(request);
  });
}
