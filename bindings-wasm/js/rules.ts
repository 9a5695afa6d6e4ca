/** The options of streaks, grids and check-ins, checked for the core. */

import type { Day, Uid } from "./check.ts";
import * as check from "./check.ts";
import type { Keys } from "./keys.ts";
import type { SignIns } from "./signin.ts";

/** The unsigned days that a streak steps over. */
export interface StreakRules {
  /** An unsigned today does not end the streak yet. */
  grace?: boolean;
  /** Weekdays that need no sign-in, such as `["sat", "sun"]`. */
  restDays?: Iterable<string>;
  /** Dates that need no sign-in. */
  frozen?: Iterable<Day>;
}

/** How a product's calendar works. By default there are no make-up days and no rewards. */
export interface CalendarOptions extends StreakRules {
  /** How many days back a make-up may go. */
  makeupDays?: number;
  /** How many days of one month may be made up. */
  makeupsPerMonth?: number;
  /** The user's second bitmap, which marks the days that were made up. */
  madeUp?: SignIns | string;
  /** A reward at every multiple of this length. */
  rewardEvery?: number;
  /** A reward at each of these lengths. */
  milestones?: Iterable<number>;
  /** The first column of a grid; Monday unless told. */
  weekStart?: string;
}

/** Without `keys`, a write names its month. */
export interface CheckInOptions extends CalendarOptions {
  keys?: Keys;
  makeupKeys?: Keys;
  uid?: Uid;
}

/** Takes `SignIns` from either entry of this package, or their JSON form. */
export function shortForm(signIns: SignIns | string): string {
  const days = typeof signIns === "string" ? signIns : signIns?.toJSON?.();
  return typeof days === "string" ? days : check.wrongType(signIns, "SignIns, or their JSON form");
}

export function streakRules(settings: StreakRules = {}): StreakRules {
  const { grace = false, restDays = [], frozen = [], ...rest } = check.options(settings);
  check.noMore(rest);
  return {
    grace: check.bit(grace),
    restDays: check.list(restDays).map(check.weekday),
    frozen: check.list(frozen).map(check.day),
  };
}

export function calendarOptions(options: CalendarOptions = {}): CalendarOptions {
  const {
    makeupDays = 0,
    makeupsPerMonth,
    madeUp,
    rewardEvery,
    milestones = [],
    weekStart,
    ...rules
  } = check.options(options);
  return {
    ...streakRules(rules),
    makeupDays: check.int("makeupDays", makeupDays),
    makeupsPerMonth: check.optional(makeupsPerMonth, (quota) =>
      check.int("makeupsPerMonth", quota),
    ),
    madeUp: check.optional(madeUp, shortForm),
    rewardEvery: check.optional(rewardEvery, (length) => check.int("rewardEvery", length)),
    milestones: check.list(milestones).map((length) => check.int("a milestone", length)),
    weekStart: check.optional(weekStart, check.weekday),
  };
}
