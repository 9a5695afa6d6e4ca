/** The rows of each kind of `Table`. */

import type { Uid } from "./check.ts";

interface CountRow {
  /** Under the option `by`. */
  group?: string;
  /** Under the option `partial`. */
  complete?: boolean;
}

/** `date` is a rolling window's last day, or a calendar period's first. */
export interface ActiveRow extends CountRow {
  date: string;
  users: number;
}

/** For a calendar period, `dau` is the mean. */
export interface StickinessRow extends ActiveRow {
  dau: number;
  stickiness: number | null;
}

/** A row of a retention table's `average`: one age, over all cohorts. */
export interface AverageRow extends CountRow {
  age: number;
  size: number;
  retained: number;
  rate: number | null;
}

/** A row of `retention`: of the `size` users of a cohort, how many returned at one age. */
export interface RetentionRow extends AverageRow {
  cohort: string;
}

/** A row of `lifecycle`: one period's growth accounting. The `dormant` users churned. */
export interface LifecycleRow extends CountRow {
  date: string;
  new: number;
  returning: number;
  resurrected: number;
  dormant: number;
}

/** A row of `daysActive`: how many users were active on exactly so many days. */
export interface DaysActiveRow extends CountRow {
  days: number;
  users: number;
}

/** If `truncated`, such a streak can reach the range's first day, so `length` means "at least". */
export interface StreakLengthRow extends CountRow {
  length: number;
  users: number;
  truncated: boolean;
}

/** A row of `streaks`: one user's current and longest streak. */
export interface UserStreakRow {
  uid: Uid;
  current: number;
  longest: number;
  truncated: boolean;
}

/** A row of an activity's `leaderboard`. */
export interface LeaderRow extends UserStreakRow {
  rank: number;
}

/** A row of `retention` with `brackets`, for the ages from `age` to `ageTo`. */
export interface BracketRow extends RetentionRow {
  ageTo: number;
}

/** A row of the `average` of brackets, for the ages from `age` to `ageTo`. */
export interface BracketAverageRow extends AverageRow {
  ageTo: number;
}

/** It keeps the labels of the row that was compared. A group with nobody gives no numbers. */
export type ComparisonRow<Compared> = Omit<Compared, "users" | "size" | "retained"> & {
  group: string;
  controlRate: number | null;
  /** `rate` less `controlRate`. */
  difference: number | null;
  /** The ends of the difference's 95% interval. */
  low: number | null;
  high: number | null;
};

/** A row of `funnelDays`: how many users took so many days. */
export interface FunnelDaysRow extends CountRow {
  days: number;
  users: number;
}

/** A row of `funnel`: how many users reached one step. */
export interface FunnelRow extends CountRow {
  /** Under the option `period`: the first day of the period of entry. */
  date?: string;
  step: number;
  /** Under the option `names`. */
  name?: string;
  users: number;
  rate: number | null;
}

/** A row of `rewards`: how many the rules would have paid on one date. */
export interface RewardsRow extends CountRow {
  date: string;
  rewards: number;
  /** Their sum in points. It is there with `points`, or amounts for milestones. */
  points?: number;
}

/** A row of `users`: a summary of one user. */
export interface UserRow {
  uid: Uid;
  firstSeen: string;
  lastSeen: string;
  days: number;
  current: number;
  longest: number;
}
