// Check-ins in Express: `app.use("/api/check-ins", checkInRoutes(checkIns, { pay }))`, after the
// middleware that puts the signed-in user's id in `res.locals.userId`.

import { checkInHandler } from "daybits";
import express from "express";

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

  return express.Router().all("/", express.raw({ type: "application/json" }), async (req, res) => {
    // If the app uses express.json(), that has parsed the body already.
    const body = Buffer.isBuffer(req.body) ? req.body.toString() : JSON.stringify(req.body);
    const request = new Request(`http://localhost${req.originalUrl}`, {
      method: req.method,
      headers: { "content-type": req.get("content-type") ?? "" },
      body: req.method === "POST" ? body : null,
    });
    users.set(request, res.locals.userId);
    const response = await handle(request);
    res.writeHead(response.status, Object.fromEntries(response.headers));
    res.end(await response.text());
  });
}
