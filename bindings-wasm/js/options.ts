/** The options of loading an `Activity`, and of the questions that it answers. */

import type { Value } from "./bytes.ts";
import type { Day, Pairs } from "./check.ts";
import type { IdMap } from "./ids.ts";
import type { DecodeOptions, ProductRules, StreakRules } from "./signin.ts";

/** The options of loading an `Activity`. */
export interface LoadOptions extends DecodeOptions {
  /** By default, the earliest and latest days that are given. Per-user keys require both. */
  start?: Day;
  end?: Day;
  /** What to do when a key inside the range is absent. */
  missing?: "error" | "empty";
  /** The map that per-day values were written with, or one that takes the ids that a load finds. */
  ids?: IdMap | null;
  /** Added to an id to give its offset. Keys take theirs from their `KeyPattern` instead. */
  shift?: number;
  /** Refuses a user past this offset. */
  maxOffset?: number;
}

/** The option that narrows a question to some users. */
export interface Where {
  /** Narrows the result to the users of a bitmap, such as `activity.select(uids)`. */
  where?: Value;
}

/** The options of a table that counts users. */
export interface Grouped extends Where {
  /** A bitmap for each group. The table gains a first column `group`. */
  by?: Pairs<string | number | bigint | boolean, Value>;
}

export interface Dated extends Grouped {
  /** The first and last dates to get a row. The other days still count. */
  start?: Day;
  end?: Day;
}

/** The options of a question that counts by day, week or month. */
export interface PeriodOptions extends Where {
  /** Periods that are not wholly in range count too, and a table gains the column `complete`. */
  partial?: boolean;
  period?: "day" | "week" | "month";
  weekStart?: string;
}

/** The options of a question that counts by calendar period or by rolling window. */
export interface WindowOptions extends PeriodOptions {
  /** This many days, ending on each date. */
  window?: number;
}

/** The options of `lifecycle`. */
export interface LifecycleOptions extends PeriodOptions {
  /** The users who were seen before the range. */
  knownBefore?: Value;
}

export type Excuses = Pick<StreakRules, "restDays" | "frozen" | "forgive">;

export interface RewardOptions
  extends Dated,
    Excuses,
    Pick<ProductRules, "rewardEvery" | "milestones" | "points" | "pointsEnd"> {}

/** The options of a question about everyone's streaks. */
export interface StreakOptions extends Where, Excuses {
  /** An inactive today ends no streak. */
  grace?: boolean;
}

/** The options of an activity's `leaderboard`. */
export interface LeaderboardOptions extends StreakOptions {
  top?: number;
  by?: "current" | "longest";
}
