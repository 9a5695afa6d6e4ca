/** Everyone's days. Each question is the native method of its name, which reads the options. */

import type * as glue from "#glue";
import { adoptUsers, Bitmap } from "./bitmap.ts";
import { type Bytes, output, type Value, view } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { type Uids, uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import { Handle, pointer, useAndFree, wrap } from "./handle.ts";
import { IdMap } from "./ids.ts";
import type { KeyPattern, Keys, KeyValues, Serializer } from "./keys.ts";
import { codedLabels, type Label } from "./labels.ts";
import * as loader from "./loader.ts";
import type {
  Dated,
  Excuses,
  Grouped,
  LeaderboardOptions,
  LifecycleOptions,
  LoadOptions,
  RewardOptions,
  StreakOptions,
  Where,
  WindowOptions,
} from "./options.ts";
import { unpack } from "./packed.ts";
import type { RdbFile } from "./rdb.ts";
import type * as rows from "./rows.ts";
import { SignIns } from "./signin.ts";
import { lazyTable, savedTable, type Table } from "./table.ts";
import { warn } from "./warn.ts";

export interface RetentionOptions extends LifecycleOptions {
  /** Everyone active in a period, those first seen in it, or those in an activity of sign-ups. */
  cohort?: "active" | "first_seen" | Activity;
  mode?: "on" | "on_or_after" | "every";
  /** Another activity as the return event. */
  then?: Activity | null;
}

export interface AgeOptions extends RetentionOptions, Dated {
  /** The oldest age to get a cell, in periods. */
  maxAge?: number | null;
}

export interface BracketOptions extends RetentionOptions, Dated {
  /** Ages in days from each user's own first day, such as `[1, 7, [8, 30]]`. */
  brackets: Iterable<number | readonly [number, number]>;
}

export interface FunnelOptions {
  /** The most days from the first step to the last. */
  within: number;
  /** With `false`, each step is on a later day than the one before it. */
  sameDay?: boolean;
  /** A name for each step, the first one too. */
  names?: Iterable<string>;
  /** Periods and windows that are not wholly in range count too. */
  partial?: boolean;
}

/** With a `period`, a user counts in each one in which they entered the funnel. */
type Entries = Pick<LifecycleOptions, "period" | "weekStart">;

function withinAndRest(options: FunnelOptions): [unknown, object] {
  const { within, ...rest } = Object.fromEntries(check.optionPairs(options));
  return [within, rest];
}

function warned<T>([answer, warnings]: [T, string[]]): T {
  for (const warning of warnings) warn(warning);
  return answer;
}

const inner = (activity: Activity) => pointer(activity, core().Activity);
const own = (made: glue.Activity): Activity => wrap(Activity, made);

/** @internal */
export function ownEach(all: [string, glue.Activity][]): Record<string, Activity> {
  return Object.fromEntries(all.map(([name, made]) => [name, own(made)]));
}

/**
 * Which users were active on each day of one unbroken range. Ranges include both ends.
 *
 * The days are copied into wasm memory, which holds 4 GiB at most. The garbage collector frees an
 * `Activity`, `IdMap` or `BloomFilter` in time, but never inside one synchronous loop. There, use
 * `using` or `dispose()`.
 */
export class Activity extends Handle {
  private constructor() {
    super();
    check.refuse("type", "make an Activity with fromDays or another from method");
  }

  /**
   * From each day's value, such as `{ "2026-05-01": bytes }`. `null` is a key that Redis lacks.
   * The users of a `Bitmap` that came from an activity keep their own ids.
   */
  static fromDays(days: Pairs<Day, Value>, options?: LoadOptions): Activity {
    return own(core().load_days(days, options));
  }

  /** From keys and values in any layout. Per-user keys need `start` and `end`. */
  static fromKeys(
    values: Pairs<string | Uint8Array, Value>,
    keys: Keys,
    options?: LoadOptions,
  ): Activity {
    return own(loader.fromKeys(values, keys, options));
  }

  /** From two columns: who was active, and on what date. A day with no event is empty. */
  static fromEvents(uids: Iterable<Uid>, dates: Iterable<Day>, options?: LoadOptions): Activity {
    return own(loader.fromEvents(uids, dates, options));
  }

  /** From an RDB file, or an array of a cluster's several. Keys past their TTL are kept. */
  static fromRdb(
    files: RdbFile | RdbFile[],
    keys: Keys,
    options?: LoadOptions & { db?: number },
  ): Activity {
    return own(loader.fromRdb(files, keys, options));
  }

  /** An activity for each name in a third column. They share one range, and a map if ids need one. */
  static byEvent(
    uids: Iterable<Uid>,
    dates: Iterable<Day>,
    events: Iterable<string>,
    options?: LoadOptions,
  ): Record<string, Activity>;
  /** An activity for each event of a pattern with `{event}`, in one pass over RDB files. */
  static byEvent(
    files: RdbFile | RdbFile[],
    keys: Keys,
    options?: LoadOptions & { db?: number },
  ): Record<string, Activity>;
  static byEvent(...given: unknown[]): Record<string, Activity> {
    const areKeys = typeof given[1] === "string" || check.KEY_PARTS in Object(given[1]);
    return ownEach(Reflect.apply(areKeys ? loader.byEventOfRdb : loader.byEvent, null, given));
  }

  /** Reads what `save` gave, in this release or an earlier one. */
  static load(saved: Value): Activity {
    return own(core().Activity.load(view(saved)));
  }

  /** A versioned, checksummed form, with the id map and the warnings. */
  save(): Bytes {
    return output(inner(this).save());
  }

  /**
   * Both ranges, which must touch or overlap. On a day that both have, `later` wins, and the
   * result's `warnings` say if that dropped users. With `overlap: "merge"` the day has the users of
   * either; `"replace"` lets `later` win in silence.
   */
  extend(later: Activity, options?: { overlap?: "merge" | "replace" }): Activity {
    return own(inner(this).extend(inner(later), options));
  }

  /**
   * Only these `days` of each user, such as `[0, 6]`, where 0 is their first day in `signups`.
   * That may have another range and other ids, and a user whom it lacks has no days. Users whose
   * window is not wholly in range keep the days that are, and the result's `warnings` count them.
   */
  after(
    signups: Activity,
    options: Where & { days: number | readonly [number, number] },
  ): Activity {
    return own(inner(this).after(inner(signups), options));
  }

  /**
   * The days on which each user's streak became this long: one for each run that did. Runs are
   * counted from the first day, so one that began before the range gets there late.
   */
  reached(length: number, options?: Where & Excuses): Activity {
    return own(inner(this).reached(length, options));
  }

  /**
   * Groups for `by`, from two columns: users, and a label for each, which becomes text.
   *
   * The `top` labels with the most active users come first, 8 unless told, and ties go by their
   * text. Then "other" has the other labels' users, and "unknown" the active users with no label.
   * A group of nobody is left out. A real label "other" or "unknown" is named "other (label)" or
   * "unknown (label)". A user with two labels is refused. If it knows none of the users, it warns
   * on the console.
   */
  groups(
    uids: Iterable<Uid>,
    labels: Iterable<Label>,
    options?: Where & { top?: number },
  ): Map<string, Bitmap> {
    const [groups, warning] = inner(this).groups(uidColumn(uids), ...codedLabels(labels), options);
    warn(warning);
    return new Map(groups.map(([name, users]) => [name, adoptUsers(users)]));
  }

  /** Day by day, the users of both. They need one range. */
  and(other: Activity): Activity {
    return own(inner(this).and(inner(other)));
  }

  /** Day by day, the users of either. */
  or(other: Activity): Activity {
    return own(inner(this).or(inner(other)));
  }

  /** Day by day, the users who are not in the other. */
  diff(other: Activity): Activity {
    return own(inner(this).diff(inner(other)));
  }

  /** The first day. */
  get start(): string {
    return inner(this).describe().start;
  }

  /** The last day. */
  get end(): string {
    return inner(this).describe().end;
  }

  /** The shortest that it can answer by: a day, unless it is of weekly or monthly keys. */
  get period(): "day" | "week" | "month" {
    return inner(this).describe().period;
  }

  /** What is added to an id to give its offset, where there is no map. */
  get shift(): number {
    return inner(this).describe().shift;
  }

  /** The map that it was loaded with. This is one more handle to it, to dispose of on its own. */
  get ids(): IdMap | null {
    return check.optional(inner(this).ids(), (ids) => wrap(IdMap, ids)) ?? null;
  }

  /** A few of the keys that `fromRdb` left out, because their ids are text and there was no map. */
  get skippedKeys(): string[] {
    return inner(this).describe().skippedKeys;
  }

  /** What the data suggests but cannot prove, such as a wrong shift. Show them: answers may be wrong. */
  get warnings(): string[] {
    return inner(this).describe().warnings;
  }

  /** The same users over part of the range. */
  between(start: Day, end: Day): Activity {
    return own(inner(this).between(start, end));
  }

  /** The own ids of the users in a bitmap. */
  uids(bitmap: Value): Uids {
    return inner(this).uids(bitmap);
  }

  /**
   * These users, for `where`. Ids that it has never seen are kept, as a cohort may have them.
   * If it knows none of them, it warns on the console.
   */
  select(uids: Iterable<Uid>): Bitmap {
    const [users, warning] = inner(this).select(uidColumn(uids));
    warn(warning);
    return adoptUsers(users);
  }

  /** One user's days. Those outside the range are unknown. */
  signIns(uid: Uid): SignIns {
    return SignIns.fromJSON(inner(this).sign_ins(uid));
  }

  /** How many users were active on any day from `start` to `end`. */
  countAny(start: Day, end: Day, options?: Where): number {
    return inner(this).count_any(start, end, options);
  }

  /** How many users were active on every day from `start` to `end`. */
  countEvery(start: Day, end: Day, options?: Where): number {
    return inner(this).count_every(start, end, options);
  }

  /** The users that `countAny` counts. */
  usersAny(start: Day, end: Day, options?: Where): Bitmap {
    return adoptUsers(inner(this).users_any(start, end, options));
  }

  /** The users that `countEvery` counts. */
  usersEvery(start: Day, end: Day, options?: Where): Bitmap {
    return adoptUsers(inner(this).users_every(start, end, options));
  }

  /** Distinct users in each rolling `window` of days, or in each calendar `period`. */
  active(options?: WindowOptions & Dated): Table<rows.ActiveRow> {
    return savedTable(inner(this).active(options));
  }

  /** DAU over the users of each rolling `window` or calendar `period`. */
  stickiness(options?: WindowOptions & Dated): Table<rows.StickinessRow> {
    const [table, warnings] = inner(this).stickiness(options);
    for (const warning of warnings) warn(warning);
    return savedTable(table);
  }

  /** For each cohort and age, how many users came back. A cell in the future has no row. */
  retention(options: BracketOptions): Table<rows.BracketRow>;
  retention(options?: AgeOptions): Table<rows.RetentionRow>;
  retention(options?: object): Table<rows.BracketRow> | Table<rows.RetentionRow> {
    return savedTable<rows.RetentionRow>(inner(this).retention(options));
  }

  /** The users retained at `age`, of the cohort that begins on `start`. */
  retentionUsers(start: Day, age: number, options?: RetentionOptions): Bitmap {
    return adoptUsers(inner(this).retention_users(start, age, options));
  }

  /** New, returning, resurrected and dormant users, from the second period on. */
  lifecycle(options?: LifecycleOptions & Dated): Table<rows.LifecycleRow> {
    return savedTable(inner(this).lifecycle(options));
  }

  /** How many users were active on exactly 1, 2, ... days of the range. */
  daysActive(start: Day, end: Day, options?: Grouped): Table<rows.DaysActiveRow> {
    return savedTable(inner(this).days_active(start, end, options));
  }

  /** How many users have a current streak of exactly 1, 2, ... days. */
  streakHistogram(today: Day, options?: StreakOptions & Grouped): Table<rows.StreakLengthRow> {
    return savedTable(inner(this).streak_histogram(today, options));
  }

  /** A row for each offset. `uid` and `truncated` are built when read, so read them before `dispose()`. */
  streaks(today: Day, options?: StreakOptions): Table<rows.UserStreakRow> {
    // The table holds no wasm memory, and so asks again, with options that cannot change meanwhile.
    const asked = Object.fromEntries(check.optionPairs(options));
    for (const name of ["restDays", "frozen"]) asked[name] &&= check.list(asked[name] as Day[]);
    const withStreaks = <T>(read: (streaks: glue.Streaks) => T): T =>
      useAndFree(inner(this).streaks(today, asked), read);
    const [shape, lengths] = withStreaks((streaks) => [streaks.shape(), streaks.lengths()]);
    asked.where &&= new Bitmap(asked.where as Value);
    return lazyTable(shape, lengths, {
      saved: () => withStreaks((streaks) => streaks.saved()),
      column: (name) => withStreaks((streaks) => streaks.column(name)),
    });
  }

  /** The `top` users by streak and then by id. Ties rank 1, 1, 3. */
  leaderboard(today: Day, options?: LeaderboardOptions): Table<rows.LeaderRow> {
    return savedTable(inner(this).leaderboard(today, options));
  }

  /** Who did this and then each of `steps`, all `within` so many days. */
  funnel(
    steps: Iterable<Activity>,
    options: FunnelOptions & Entries & Dated,
  ): Table<rows.FunnelRow> {
    return savedTable(warned(inner(this).funnel(steps, ...withinAndRest(options))));
  }

  /** Those who finish a `funnel`, by their shortest time from its first step to its last. */
  funnelDays(steps: Iterable<Activity>, options: FunnelOptions & Dated): Table<rows.FunnelDaysRow> {
    return savedTable(warned(inner(this).funnel_days(steps, ...withinAndRest(options))));
  }

  /** The users who `reached` a step of a `funnel`, counted from 1; the last unless told. */
  funnelUsers(
    steps: Iterable<Activity>,
    options: FunnelOptions & Entries & Omit<Dated, "by"> & { reached?: number },
  ): Bitmap {
    return adoptUsers(warned(inner(this).funnel_users(steps, ...withinAndRest(options))));
  }

  /** A row for each user who was active up to `today`. */
  users(today: Day, options?: StreakOptions): Table<rows.UserRow> {
    return savedTable(inner(this).users(today, options));
  }

  /** The users who were active on at least so many days from `start` to `end`. */
  usersAtLeast(days: number, start: Day, end: Day, options?: Where): Bitmap {
    return adoptUsers(inner(this).users_at_least(days, start, end, options));
  }

  /** The users behind one cell of `lifecycle`, in the row of the date `start`. */
  lifecycleUsers(
    start: Day,
    state: "new" | "returning" | "resurrected" | "dormant",
    options?: LifecycleOptions,
  ): Bitmap {
    return adoptUsers(inner(this).lifecycle_users(start, state, options));
  }

  /** How many rewards daily check-ins would have earned on each date. */
  rewards(options: RewardOptions): Table<rows.RewardsRow> {
    return savedTable(inner(this).rewards(options));
  }

  /** The keys and values of any layout, ready for MSET. */
  toKeys<S extends Serializer = null>(keys: KeyPattern<S> | string, options?: Where): KeyValues<S> {
    const values = inner(this).to_keys(keys, options);
    return (values instanceof Map ? values : unpack(values)) as KeyValues<S>;
  }

  /** Who was active when, as two columns. */
  toEvents(options?: Where): { uid: Uids; date: string[] } {
    return inner(this).to_events(options);
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return inner(this).describe().summary;
  }
}

check.nameClass(Activity, "Activity");
