import * as check from "./check.ts";
import type { Day } from "./check.ts";

/** The unsigned days that a streak steps over. */
export interface StreakRules {
  /** An unsigned today does not end the streak yet. */
  grace?: boolean;
  /** Weekdays that need no sign-in, such as `["sat", "sun"]`. */
  restDays?: Iterable<string>;
  /** Dates that need no sign-in. */
  frozen?: Iterable<Day>;
}

/** A run of signed days. */
export interface Streak {
  length: number;
  /** The calendar days from `start` to `end`. */
  span: number;
  start: string | null;
  end: string | null;
  signedToday: boolean;
  /** Whether it touches an unknown day, and so may be longer. */
  truncated: boolean;
  /** That unknown day. */
  needs: string | null;
}

export function streakRules({ grace = false, restDays = [], frozen = [], ...rest }: StreakRules = {}): StreakRules {
  check.noMore(rest);
  return {
    grace: check.bit(grace),
    restDays: check.list(restDays).map(check.text),
    frozen: check.list(frozen).map(check.day),
  };
}
