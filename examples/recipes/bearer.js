// Check-ins for a page on another origin, which sends a bearer token:
//   calendar.headers = { authorization: `Bearer ${token}` };
//   calendar.src = "https://api.example.com/api/check-ins";

import { checkInHandler } from "daybits";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { verify } from "hono/jwt";

/**
 * @param {import("daybits").CheckIns} checkIns
 * @param {{ origin: string, key: string }} site The page's origin, and the key that signs tokens.
 */
export function checkInApi(checkIns, { origin, key }) {
  const handle = checkInHandler(checkIns, {
    async user(request) {
      const token = request.headers.get("authorization")?.replace(/^Bearer /i, "") ?? "";
      const claims = await verify(token, key, "HS256").catch(() => null);
      if (typeof claims?.sub === "string") return claims.sub;
      const headers = { "www-authenticate": "Bearer", "cache-control": "no-store" };
      return Response.json({ error: "the token is not valid" }, { status: 401, headers });
    },
  });

  // This answers the browser's preflight, and lets the page read every reply, a 401 included.
  const allowPage = cors({ origin, allowHeaders: ["authorization", "content-type"], maxAge: 600 });
  return new Hono().all("/api/check-ins", allowPage, (c) => handle(c.req.raw));
}
