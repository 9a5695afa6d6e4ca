// Check-ins in Hono: `app.route("/api/check-ins", checkInRoutes(checkIns))`, after the middleware
// that calls `c.set("userId", id)` for a signed-in user.

import { checkInHandler } from "daybits";
import { Hono } from "hono";
import { cloneRawRequest } from "hono/request";

/** @param {import("daybits").CheckIns} checkIns */
export function checkInRoutes(checkIns) {
  const users = new WeakMap();
  const handle = checkInHandler(checkIns, { user: (request) => users.get(request) });

  /** @type {Hono<{ Variables: { userId?: string } }>} */
  const routes = new Hono();
  return routes.all("/", async (c) => {
    // A validator uses up the body of c.req.raw, and this copy has it again.
    const request = await cloneRawRequest(c.req);
    users.set(request, c.get("userId"));
    return handle(request);
  });
}
