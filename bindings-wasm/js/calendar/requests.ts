/** The routes behind `src`, and how a reply to a check-in is read. */

import { addDays, addMonths } from "./dates.ts";
import type { ServerOutcome, ServerStatus, Settings } from "./events.ts";
import { ownWords } from "./messages.ts";
import type { Action } from "./state.ts";

/** A handler gives up on Redis after five seconds, so it answers well within this. */
export const PATIENCE_MS = 10_000;

/** Fails when time is up, whether or not the work heeds its signal. */
export function patiently<T>(work: (signal: AbortSignal) => Promise<T> | T): Promise<T> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  return new Promise<T>((resolve, reject) => {
    stop.signal.onabort = reject;
    Promise.resolve(work(stop.signal)).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

/** Not `instanceof`, as jsdom has no Response and an app's `fetch` may have its own. */
function isResponse(reply: unknown): reply is Response {
  return typeof Object(reply).clone === "function" && "ok" in Object(reply);
}

/** The app's own words for refusing. A 5xx body is for developers, and a 401 has its label. */
function refusedWith({ status }: Response, body: ServerOutcome): string | undefined {
  return status >= 400 && status < 500 && status !== 401 ? ownWords(body) : undefined;
}

/** The outcome in an app's answer, if it has one. A failure with none is thrown. */
export async function readOutcome(answer: unknown): Promise<ServerOutcome | undefined> {
  const isUnread = isResponse(answer) && !answer.bodyUsed;
  const body = Object(isUnread ? await answer.clone().json().catch(Object) : answer);
  // A server may send only the streak length of each reward.
  const earned = body.rewards?.map?.((at: number) => ({ at }));
  if (typeof body.accepted === "boolean") return { earned, ...body };
  if (!isResponse(answer) || answer.ok) return;
  const message = refusedWith(answer, body);
  if (message) return { accepted: false, message };
  throw answer;
}

function urlOf({ src = "" }: Settings): URL {
  return new URL(src, globalThis.document?.baseURI);
}

/** Gives the body. One with no status in it, such as a login page, is thrown. */
function request<T>(settings: Settings, url: URL, json?: object): Promise<T> {
  const { fetch = globalThis.fetch } = settings;
  const own = Object.entries(settings.headers ?? {});
  const headers = Object.fromEntries(own.filter(([name]) => !/^content-type$/i.test(name)));
  if (json) headers["content-type"] = "application/json";
  const init = { method: json ? "POST" : "GET", headers, body: JSON.stringify(json) };
  return patiently(async (signal) => {
    const reply = await fetch(`${url}`, { ...init, cache: "no-store", signal });
    const body = Object(await reply.json().catch(Object));
    const status = json ? body.status : body;
    const endsAt = Date.parse(status?.endsAt);
    if (endsAt) {
      // The device's clock may be wrong, so the day's end is moved onto that clock.
      const lag = Date.parse(reply.headers?.get("date") ?? "") - Date.now() || 0;
      Object.assign(status, { endsAt: new Date(endsAt - lag).toISOString(), user: body.user });
      return body;
    }
    const message = refusedWith(reply, body);
    if (json && message) return { accepted: false, message };
    throw { status: reply.status, ownText: message };
  });
}

/** With the days of these months, which are in order, or else of today's. */
export function getStatus(settings: Settings, months: string[]): Promise<ServerStatus> {
  const url = urlOf(settings);
  if (months.length > 0) {
    url.searchParams.set("start", `${months[0]}-01`);
    url.searchParams.set("end", addDays(addMonths(`${months.at(-1)}-01`, 1), -1));
  }
  return request(settings, url);
}

/**
 * Today is sent as no date, so a page that is behind cannot spend a make-up on it. With `user`, the
 * token of who is shown, it cannot act on another account either.
 */
export function post(
  settings: Settings,
  { date, claim }: Action,
  user?: string,
): Promise<ServerOutcome> {
  return request(settings, urlOf(settings), { date, claim, user });
}
