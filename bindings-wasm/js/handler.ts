/** The routes of a check-in page, as one function from a Request to a Response. The core has their rules. */

import type * as glue from "#glue";
import type { Uid } from "./check.ts";
import * as check from "./check.ts";
import { type CheckIns, ENGINE } from "./checkins.ts";
import { core } from "./core.ts";
import { Deadline } from "./deadline.ts";
import { refusal } from "./error.ts";
import type { Reward } from "./results.ts";
import { Zones } from "./zones.ts";

type Visitor = Uid | { id: Uid | null | undefined; timeZone?: string | null } | null | undefined;

/** The options of `checkInHandler`. */
export interface HandlerOptions {
  /** The zone whose date is today, for users who have none of their own; `"UTC"` unless told. */
  timeZone?: string;
  /** The hour at which the day turns. */
  dayStartsAt?: number;
  /**
   * Who is signed in, by your own session: an id, or `{ id, timeZone }`. Nobody gets a 401.
   * To send your own 401 or 403, return or throw a `Response`.
   */
  user(request: Request): Visitor | Response | PromiseLike<Visitor | Response>;
  /** Called for each unpaid reward, at least once. Pay each `reward.id` of a user only once. */
  pay?(uid: Uid, reward: Reward): unknown;
  /** Rewards of these kinds wait in `unpaid` until the user claims them. It needs `pay`. */
  claim?: Iterable<Reward["kind"]>;
  /** Keeps anyone from testing a guess at the id behind a reply's `user`. Every server needs the same one. */
  secret?: string;
  /** Told of each failure that is not the request's fault; `console.error` unless told. */
  onError?(error: unknown): void;
}

const NOT_A_REQUEST =
  "checkInHandler takes a web Request, and gives a Response. In Express, make a Request from req and send the Response, as examples/recipes/express.js does. In Hono, pass c.req.raw";
const BODY_WAS_READ =
  "the request's body was read before checkInHandler could read it: let the other reader have request.clone(), or in Hono pass await cloneRawRequest(c.req)";

/** `GET` gives a status. `POST` with a JSON body checks in, or claims a reward. */
export function checkInHandler(
  checkIns: CheckIns,
  settings: HandlerOptions,
): (request: Request) => Promise<Response> {
  // A framework may bundle this package once for each route, so `instanceof` would fail.
  if (check.tag(checkIns) !== "CheckIns") check.wrongType(checkIns, "CheckIns");
  const { timeZone, dayStartsAt, user, pay, claim, secret, onError } = readOptions(settings);
  const zones = new Zones(dayStartsAt);
  // A bad zone or hour fails now, and not at the first request.
  zones.today(0, timeZone);
  const engine = checkIns[ENGINE]();
  const routes = engine.routes(timeZone.trim(), { claim, secret });

  async function answer(request: Request): Promise<Response> {
    const isPost = request.method === "POST";
    const visitor = isPost || request.method === "GET" ? await identify(request, user) : null;
    if (isResponse(visitor)) return visitor;
    const { uid, ownZone } = readVisitor(visitor);

    const needsBody = isPost && uid != null;
    if (needsBody && (request.bodyUsed || request.body?.locked)) {
      onError(refusal("invalid", BODY_WAS_READ));
      const [status, headers] = core().Routes.unavailable();
      return toResponse([status, headers, JSON.stringify({ error: BODY_WAS_READ })]);
    }
    const body = needsBody ? await readBody(request) : new Uint8Array();

    if (pay && uid != null) await checkPayments();

    const query = new URL(request.url).search;
    const type = request.headers.get("content-type");
    const now = Date.now();
    const todayIn = (zone: string) => zones.today(now, zone);
    const task = routes.start(request.method, uid, query, type, body, ownZone, todayIn);
    if (Array.isArray(task)) return toResponse(task);
    // The core has rejected any request with no user.
    return finish(uid as Uid, await engine.run(task, isPost ? (uid as Uid) : undefined));
  }

  async function finish(uid: Uid, reply: glue.Reply): Promise<Response> {
    try {
      if (pay) await payWhatIsDue(uid, reply);
      return toResponse(reply.response());
    } finally {
      reply.free();
    }
  }

  async function checkPayments(): Promise<void> {
    if (!engine.shared?.checkPayments) return;
    const deadline = new Deadline("the database", engine.timeout);
    await deadline.race(engine.shared.checkPayments()).finally(() => deadline.clear());
  }

  /** One deadline covers them all. A reward that misses it stays unpaid in this reply. */
  async function payWhatIsDue(uid: Uid, reply: glue.Reply): Promise<void> {
    const due = reply.due();
    if (due.length === 0) return;
    const deadline = new Deadline("pay", engine.timeout);
    try {
      for (const reward of due) {
        const wasUnpaid = await deadline.race(payAndMark(uid, reward)).catch(failed);
        if (wasUnpaid !== "failed") reply.settle(reward.id, wasUnpaid);
        else if (engine.shared) await confirm(uid, reply);
        if (deadline.hasPassed) return;
      }
    } finally {
      deadline.clear();
    }
  }

  /** A failed payment may have aborted the caller's transaction, or rolled it back. */
  async function confirm(uid: Uid, reply: glue.Reply): Promise<void> {
    const [code, , body] = reply.response();
    if (code === 503) return;
    const told = JSON.parse(body);
    const { today } = told.status ?? told;
    const signed = told.accepted ? told.date : undefined;
    const now = await checkIns.status(uid, today, { start: signed });
    const isUnpaid = (paid: Reward) => now.unpaid.some(({ id }) => id === paid.id);
    if ((signed && !now.signIns.dates().includes(signed)) || told.paid.some(isUnpaid))
      throw refusal("interrupted", "a failed payment rolled back the request's transaction");
  }

  function failed(error: unknown): "failed" {
    onError(error);
    return "failed";
  }

  /** It may outlive the reply, so that a late payment is still marked. */
  async function payAndMark(uid: Uid, reward: Reward): Promise<boolean | "failed"> {
    try {
      await pay?.(uid, reward);
      return await checkIns.markPaid(uid, reward.id);
    } catch (error) {
      return failed(error);
    }
  }

  return (request) => {
    // Express would ignore a Response, and leave its client waiting.
    if (typeof request?.headers?.get !== "function") check.refuse("type", NOT_A_REQUEST);
    return answer(request).catch((error) => {
      // The message may name keys and servers, and so is for the app alone.
      onError(error);
      return toResponse(core().Routes.unavailable());
    });
  };
}

function readOptions(settings: HandlerOptions) {
  const names = ["timeZone", "dayStartsAt", "user", "pay", "claim", "secret", "onError"] as const;
  const options = check.options(settings, ...names);
  const { timeZone = "UTC", user, pay, onError = console.error } = options;
  for (const [name, callback] of Object.entries({ user, onError, ...(pay != null && { pay }) })) {
    if (typeof callback !== "function") check.wrongType(callback, `a function as ${name}`);
  }
  const claim = check.list(options.claim ?? []);
  if (claim.length > 0 && !pay)
    check.refuse("invalid", "claim needs pay, which pays a reward when it is claimed");
  return { ...options, timeZone, user: user as HandlerOptions["user"], claim, onError };
}

/** Hono's Node server replaces the global class, so neither test is enough alone. */
function isResponse(value: unknown): value is Response {
  return value instanceof Response || check.tag(value) === "Response";
}

async function identify(request: Request, user: HandlerOptions["user"]) {
  try {
    return await user(request);
  } catch (thrown) {
    if (isResponse(thrown)) return thrown;
    throw thrown;
  }
}

function readVisitor(visitor: Visitor): { uid?: Uid | null; ownZone?: string } {
  if (visitor === null || typeof visitor !== "object") return { uid: visitor };
  const { id, timeZone } = check.options(visitor, "id", "timeZone");
  return { uid: id, ownZone: check.word(timeZone) };
}

/** Stops one byte past the limit, since Content-Length may be absent or false. */
async function readBody({ body }: Request): Promise<Uint8Array> {
  const bytes = new Uint8Array(core().Routes.most_bytes() + 1);
  const reader = body?.getReader();
  let size = 0;
  while (reader && size < bytes.length) {
    const { done, value } = await reader.read();
    if (done) break;
    const wanted = value.subarray(0, bytes.length - size);
    bytes.set(wanted, size);
    size += wanted.length;
  }
  return bytes.subarray(0, size);
}

function toResponse([status, headers, body]: glue.PlainResponse): Response {
  return new Response(body, { status, headers });
}
