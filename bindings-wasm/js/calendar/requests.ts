/** The two routes behind `src`, and how a reply to a check-in is read. */

import { addDays, addMonths } from "./dates.ts";
import type { ServerOutcome, ServerStatus, Settings } from "./events.ts";

/** A handler gives up on Redis after five seconds, so it answers well within this. */
export const PATIENCE_MS = 10_000;
/** A handler reads 400 days at once. */
export const MOST_MONTHS = 13;

/** Not `instanceof`, as jsdom has no Response and an app's `fetch` may have its own. */
function isResponse(reply: unknown): reply is Response {
  return typeof Object(reply).clone === "function" && "ok" in Object(reply);
}

/** The outcome in an app's answer, if it has one. A failure with none is thrown. */
export async function readOutcome(answer: unknown): Promise<ServerOutcome | undefined> {
  let body = answer;
  if (isResponse(answer) && !answer.bodyUsed) body = await answer.clone().json().catch(Object);
  const { accepted, rewards } = Object(body);
  // A server may send only the streak length of each reward.
  const earned = rewards?.map?.((at: number) => ({ at }));
  if (typeof accepted === "boolean") return { earned, ...(body as ServerOutcome) };
  if (isResponse(answer) && !answer.ok) throw answer;
}

/** Gives the body. One that `isExpected` refuses, such as a login page, is thrown as its response. */
async function request<T>(
  settings: Settings,
  url: URL,
  isExpected: (body: T) => unknown,
  json?: object,
): Promise<T> {
  const { fetch = globalThis.fetch } = settings;
  const headers = { ...settings.headers, ...(json && { "content-type": "application/json" }) };
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  // An app's own fetch may ignore the signal.
  const late = new Promise<never>((_, reject) => stop.signal.addEventListener("abort", reject));
  const init = { method: json ? "POST" : "GET", headers, body: JSON.stringify(json) };
  try {
    const reply = await Promise.race([
      fetch(`${url}`, { ...init, cache: "no-store", signal: stop.signal }),
      late,
    ]);
    const body = Object(await Promise.race([reply.json().catch(Object), late]));
    if (isExpected(body)) return body;
    throw reply;
  } finally {
    clearTimeout(timer);
  }
}

function isStatus(body?: ServerStatus): boolean {
  return Number.isFinite(Date.parse(body?.endsAt ?? ""));
}

function urlOf({ src = "" }: Settings): URL {
  return new URL(src, globalThis.document?.baseURI);
}

/** With the days of these months, which are in order, or else of today's. */
export function getStatus(settings: Settings, months: string[]): Promise<ServerStatus> {
  const url = urlOf(settings);
  if (months.length > 0) {
    url.searchParams.set("start", `${months[0]}-01`);
    url.searchParams.set("end", addDays(addMonths(`${months.at(-1)}-01`, 1), -1));
  }
  return request<ServerStatus>(settings, url, isStatus);
}

/** Today is sent as no date, so a page that is behind cannot spend a make-up on it. */
export function postCheckIn(settings: Settings, date?: string): Promise<ServerOutcome> {
  return request(settings, urlOf(settings), (body: ServerOutcome) => isStatus(body.status), {
    date,
  });
}
