/** The options of an `Activity`'s loaders and queries. */

import type { Activity } from "./activity.ts";
import type { Value } from "./bytes.ts";
import type { Day } from "./check.ts";
import type { IdMap } from "./ids.ts";
import type { DecodeOptions } from "./signin.ts";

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

export interface Where {
  /** Narrows the result to the offsets of a bitmap, such as `activity.select(uids)`. */
  where?: Value;
}

export interface PeriodOptions extends Where {
  period?: "day" | "week" | "month";
  weekStart?: string;
}

export interface WindowOptions extends PeriodOptions {
  /** This many days, ending on each date. */
  window?: number;
}

export interface LifecycleOptions extends PeriodOptions {
  /** The offsets that were seen before the range. */
  knownBefore?: Value;
}

export interface RetentionOptions extends LifecycleOptions {
  /** Everyone active in a period, those first seen in it, or those in an activity of sign-ups. */
  cohort?: "active" | "first_seen" | Activity;
  mode?: "on" | "on_or_after" | "every";
  /** Another activity as the return event. */
  then?: Activity | null;
}

export interface StreakOptions extends Where {
  /** An inactive today ends no streak. */
  grace?: boolean;
}

export interface LeaderboardOptions extends StreakOptions {
  top?: number;
  by?: "current" | "longest";
}
