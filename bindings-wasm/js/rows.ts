/** The rows of each kind of `Table`. */

import type { Uid } from "./check.ts";

/** `date` is a rolling window's last day, or a calendar period's first. */
export interface ActiveRow {
  date: string;
  users: number;
}

/** For a calendar period, `dau` is the mean. */
export interface StickinessRow extends ActiveRow {
  dau: number;
  stickiness: number | null;
}

export interface AverageRow {
  age: number;
  size: number;
  retained: number;
  rate: number | null;
}

export interface RetentionRow extends AverageRow {
  cohort: string;
}

export interface LifecycleRow {
  date: string;
  new: number;
  returning: number;
  resurrected: number;
  dormant: number;
}

export interface DaysActiveRow {
  days: number;
  users: number;
}

/** If `truncated`, such a streak can reach the range's first day, so `length` means "at least". */
export interface StreakLengthRow {
  length: number;
  users: number;
  truncated: boolean;
}

export interface UserStreakRow {
  uid: Uid;
  current: number;
  longest: number;
  truncated: boolean;
}

export interface LeaderRow extends UserStreakRow {
  rank: number;
}
