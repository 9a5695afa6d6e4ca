// Check-ins in Express: `app.use("/api/check-ins", checkInRoutes(checkIns))`, after the middleware
// that puts the signed-in user's id in `res.locals.userId`.

import { checkInHandler } from "daybits";
import express from "express";

/** @param {import("daybits").CheckIns} checkIns */
export function checkInRoutes(checkIns) {
  const users = new WeakMap();
  const handle = checkInHandler(checkIns, { user: (request) => users.get(request) });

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
