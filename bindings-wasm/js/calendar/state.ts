/**
 * All that the element has learnt about one user, as one value, and each way in which it changes.
 * Nothing here touches the DOM, a clock or the network.
 */

import type { Reward } from "../results.ts";
import { SignIns } from "../signin.ts";
import { monthOf } from "./dates.ts";
import type { ServerOutcome, ServerStatus, Update } from "./events.ts";
import type { Standing } from "./markup.ts";
import type { Action, Message } from "./messages.ts";

export type { Action, Message };

/** Stands among the months for any read of `src`, as those go one at a time. */
export const STATUS = "status";

/** An action whose reply was lost, and what it was to bring. */
export interface Doubt {
  date: string;
  claim?: string;
  earned: Reward[];
  /** The streak's length and the month's total that it was to give. */
  length?: number;
  total?: number;
}

export interface State {
  /** The server's token for whose all this is. */
  user?: string;
  /** The days that were loaded or signed since the app gave its own. */
  signIns?: SignIns;
  madeUp?: SignIns;
  /** The latest from `src`, with the months of earlier ones. It replaces the app's days and rules. */
  status?: ServerStatus;
  isStatusCurrent?: boolean;
  /** The server's figures, which hold for that day. */
  standing?: Partial<Standing> & { today: string };
  loading: string[];
  failed: string[];
  /** Months whose request is over. Asking again for one that is still unknown could loop for ever. */
  asked: string[];
  /** The day of the action that is under way, or the id that it claims. */
  pending?: string;
  /** The day on which the user is asked to spend a card. */
  question?: string;
  doubts: Doubt[];
  /** What became of the last action. */
  message?: Message;
  /** Why the last read of `src` failed. It is shown only while the view lacks something. */
  loadProblem?: Message;
}

export const FRESH: State = { loading: [], failed: [], asked: [], doubts: [] };

type Days = SignIns | string | undefined;

export function merged(days: Days, more: Days): SignIns | undefined {
  const some = days ?? more;
  return some === undefined ? some : SignIns.fromJSON(some).merge(more ?? some);
}

export function withDays(state: State, update: Update): State {
  const { signIns, madeUp } =
    typeof update === "object" && "signIns" in update
      ? update
      : { signIns: update, madeUp: undefined };
  const loaded = SignIns.fromJSON(signIns);
  return { ...state, signIns: merged(state.signIns, loaded), madeUp: merged(state.madeUp, madeUp) };
}

/** Days can be taken back, and merging only adds them, so a full read starts from none. */
export function withoutDays(state: State): State {
  return { ...state, signIns: undefined, madeUp: undefined, asked: [] };
}

/** What of `state` still holds, now that the server has said whose page this is, and which day. */
function stillTrue(state: State, { user, today }: ServerStatus): State {
  if (state.user && user !== state.user) return { ...FRESH, pending: state.pending };
  if (!state.status || today === state.status.today) return state;
  return { ...withoutDays(state), message: undefined, question: undefined };
}

/** Takes in a status that shows these `months`. */
export function withStatus(before: State, given: ServerStatus, months: string[]): State {
  const state = stillTrue(before, given);
  const kept = state.asked.filter((month) => !months.includes(month));
  const { months: summaries = [], makeUps = [] } = state.status ?? {};
  const status = {
    ...given,
    months: given.months?.concat(summaries.filter(({ month }) => kept.includes(month))),
    makeUps: given.makeUps?.concat(makeUps.filter(({ date }) => kept.includes(monthOf(date)))),
  };
  return {
    ...withDays(state, status),
    user: status.user,
    status,
    standing: status,
    isStatusCurrent: true,
    asked: [...kept, ...months],
    failed: [],
  };
}

/** The months that are lacking, and that no request has gone out for. */
export function toRequest({ loading, failed, asked }: State, lacking: string[]): string[] {
  const handled = [...loading, ...failed, ...asked];
  return lacking.filter((month) => !handled.includes(month));
}

export function loadStarted(state: State, months: string[]): State {
  return { ...state, loading: [...state.loading, ...months] };
}

/** With no `as`, the months are only no longer loading. */
export function loadEnded(state: State, months: string[], as?: "asked" | "failed"): State {
  const others = (all: string[]) => all.filter((month) => !months.includes(month));
  const ended = { ...state, loading: others(state.loading), failed: others(state.failed) };
  // A failed load is newer than any message, but a failed action must stay, to be retried.
  if (as === "failed" && !state.message?.retry) ended.message = undefined;
  return as ? { ...ended, [as]: [...ended[as], ...months] } : ended;
}

/** Takes in an outcome that has no status, as an app's own routes may give. */
export function withOutcome(
  state: State,
  outcome: ServerOutcome,
  date: string,
  today: string,
): State {
  const { accepted, reason, status } = outcome;
  const day = SignIns.fromDays([[date, 1]]);
  let after = status ? withDays(state, status) : state;
  if (accepted || reason === "already_signed")
    after = withDays(after, { signIns: day, madeUp: accepted && date < today ? day : undefined });
  const { streak, nextReward, makeupsLeft } = status ?? outcome;
  // An outcome's own quota is that of its day's month.
  const isThisMonth = status || monthOf(date) === monthOf(today);
  const quota = isThisMonth ? makeupsLeft : undefined;
  const standing = streak && { today, streak, nextReward, makeupsLeft: quota };
  const kept = accepted ? undefined : state.standing;
  return { ...after, standing: standing ?? kept, isStatusCurrent: false };
}

export function totalOfMonth({ signIns }: State, date: string): number {
  return signIns?.dates().filter((day) => monthOf(day) === monthOf(date)).length ?? 0;
}

export function gotThrough({ signIns, status }: State, { date, claim }: Doubt): boolean {
  if (claim) return !status?.unpaid?.some(({ id }) => id === claim);
  return !!signIns?.dates().includes(date);
}

/** An offer held only if nothing else, such as another tab, changed the days meanwhile. */
export function broughtBy(state: State, { date, claim, earned, length, total }: Doubt): Reward[] {
  const { status } = state;
  const isAsOffered = status?.streak.length === length && totalOfMonth(state, date) === total;
  return claim || !status || isAsOffered ? earned : [];
}
