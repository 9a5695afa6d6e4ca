/** The plain objects that `CheckIns` returns. */

import type { NextReward, Reason, Reward, Streak } from "./results.ts";
import { type ProductRules, SignIns } from "./signin.ts";

/** Where a user stands: all that a page needs to draw. */
export interface Status {
  today: string;
  streak: Streak;
  nextReward: NextReward | null;
  /** What is left of this month's quota, if there is one. */
  makeupsLeft: number | null;
  /** The rewards that have been earned and not marked as paid: the latest 50, earliest first. */
  unpaid: Reward[];
  signIns: SignIns;
  madeUp: SignIns;
  /** Those that are not the default. */
  rules: ProductRules;
  /** How many make-up cards and freezes the user holds. */
  cards: number;
  freezes: number;
  /** Their own excused days, with those that have spent a freeze. */
  excused: SignIns;
  /** The last day on which a check-in still continues the streak. A streak of 0 has none. */
  aliveUntil: string | null;
  /** What the next check-in would pay by the table of `points`. */
  nextPoints: number;
  /** Their signed days and their longest run, over their whole life, with the option `lifetime`. */
  total: number | null;
  longest: number | null;
}

/** What became of a check-in. Show what it `earned`, and pay what is `unpaid`. */
export interface Outcome {
  date: string;
  accepted: boolean;
  reason: Reason | null;
  /** Whether the day is outside the campaign. The reason is then `"excused"`. */
  outside: boolean;
  streak: Streak;
  earned: Reward[];
  unpaid: Reward[];
  status: Status;
}

/** What became of an adjustment. */
export interface Adjusted {
  /** It is false for an id that was seen before. */
  applied: boolean;
  /** The rewards of this request. They wait in `status.unpaid`, as a check-in's do. */
  earned: Reward[];
  status: Status;
}

/** A row of a leaderboard. */
export interface Ranked {
  /** One more than the number of users with a higher value, so ties rank 1, 1, 3. */
  rank: number;
  /** The user's id, as it is in their keys. */
  uid: string;
  /** Their streak's length, or their total. */
  value: number;
}

type DayFields = "signIns" | "madeUp" | "excused";

/** @internal The core gives sign-ins in their JSON form. */
export type PlainStatus = Omit<Status, DayFields> & Record<DayFields, string>;

/** @internal */
export type WithPlainStatus<T> = Omit<T, "status"> & { status: PlainStatus };

/** @internal */
export function withSignIns(status: PlainStatus): Status {
  const days = (field: DayFields) => SignIns.fromJSON(status[field]);
  return { ...status, signIns: days("signIns"), madeUp: days("madeUp"), excused: days("excused") };
}
