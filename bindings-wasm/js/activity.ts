import type * as glue from "#glue";
import { adopt, Bitmap } from "./bitmap.ts";
import { type Bytes, outputEntries, type Value, view } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { type Uids, uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import { briefly, Handle, pointer, wrap } from "./handle.ts";
import { IdMap } from "./ids.ts";
import { type Keys, keyPattern } from "./keys.ts";
import * as loader from "./loader.ts";
import type {
  LeaderboardOptions,
  LifecycleOptions,
  LoadOptions,
  RetentionOptions,
  StreakOptions,
  Where,
  WindowOptions,
} from "./options.ts";
import type { RdbFile } from "./rdb.ts";
import type * as rows from "./rows.ts";
import { SignIns } from "./signin.ts";
import { lazyTable, savedTable, type Table } from "./table.ts";

const inner = (activity: Activity) => pointer(activity, core().Activity);
const own = (made: glue.Activity): Activity => wrap(Activity, made);

/** An option that is a bitmap of users. A list of ids is the likely mistake. */
function users(bitmap: Value): Uint8Array {
  const isList = /^(Array|Set|Float64Array|Big.*)$/.test(check.tag(bitmap));
  return isList
    ? check.wrongType(bitmap, "a Bitmap: for ids, give activity.select(ids)")
    : view(bitmap);
}

/** Runs a query, narrowed by `where`. Any other option that is left is refused. */
function ask<T>(activity: Activity, settings: Where = {}, query: (all: glue.Activity) => T): T {
  const { where, ...rest } = check.options(settings);
  check.noMore(rest);
  return where == null
    ? query(inner(activity))
    : briefly(inner(activity).among(users(where)), query);
}

function askRetention<T>(
  activity: Activity,
  settings: RetentionOptions = {},
  query: (all: glue.Activity, question: glue.Question) => T,
): T {
  const {
    cohort,
    mode,
    period,
    weekStart,
    then,
    knownBefore = null,
    ...rest
  } = check.options(settings);
  const named = cohort instanceof Activity ? undefined : check.word(cohort);
  const words = [check.word(mode), check.word(period), check.word(weekStart)] as const;
  return briefly(core().Question.read(named, ...words, users(knownBefore)), (question) => {
    if (cohort instanceof Activity) question.use_cohort(inner(cohort));
    if (then != null) question.use_return(inner(then));
    return ask(activity, rest, (all) => query(all, question));
  });
}

function askWindow(
  activity: Activity,
  query: "active" | "stickiness",
  settings: WindowOptions = {},
): Uint8Array {
  const { window, period, weekStart, ...rest } = check.options(settings);
  const days = check.optional(window, (given) => check.int("window", given));
  return ask(activity, rest, (all) => all[query](days, check.word(period), check.word(weekStart)));
}

/** Which users were active on each day of one unbroken range. Ranges include both ends. */
export class Activity extends Handle {
  private constructor() {
    super();
    check.refuse("type", "make an Activity with fromDays or another from method");
  }

  /** From each day's value, such as `{ "2026-05-01": bytes }`. `null` is a key that Redis lacks. */
  static fromDays(days: Pairs<Day, Value>, options?: LoadOptions): Activity {
    return own(loader.fromDays(days, options));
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

  get start(): string {
    return inner(this).describe().start;
  }

  get end(): string {
    return inner(this).describe().end;
  }

  get shift(): number {
    return inner(this).describe().shift;
  }

  get ids(): IdMap | null {
    return check.optional(inner(this).ids(), (ids) => wrap(IdMap, ids)) ?? null;
  }

  /** A few of the keys that `fromRdb` left out, because their ids are text and there was no map. */
  get skippedKeys(): string[] {
    return inner(this).describe().skippedKeys;
  }

  /** The same users over part of the range. */
  between(start: Day, end: Day): Activity {
    return own(inner(this).between(check.day(start), check.day(end)));
  }

  /** The own ids of the users in a bitmap. */
  uids(bitmap: Value): Uids {
    return inner(this).uids(view(bitmap));
  }

  /** The offsets of these users, for `where`. An id that the map lacks is left out. */
  select(uids: Iterable<Uid>): Bitmap {
    return adopt(inner(this).select(uidColumn(uids)));
  }

  signIns(uid: Uid): SignIns {
    return SignIns.fromJSON(inner(this).sign_ins(check.digits(uid)));
  }

  countAny(start: Day, end: Day, options?: Where): number {
    return ask(this, options, (all) => all.count_any(check.day(start), check.day(end)));
  }

  countEvery(start: Day, end: Day, options?: Where): number {
    return ask(this, options, (all) => all.count_every(check.day(start), check.day(end)));
  }

  usersAny(start: Day, end: Day, options?: Where): Bitmap {
    return adopt(ask(this, options, (all) => all.users_any(check.day(start), check.day(end))));
  }

  usersEvery(start: Day, end: Day, options?: Where): Bitmap {
    return adopt(ask(this, options, (all) => all.users_every(check.day(start), check.day(end))));
  }

  /** Distinct users in each rolling `window` of days, or in each calendar `period`. */
  active(options?: WindowOptions): Table<rows.ActiveRow> {
    return savedTable(askWindow(this, "active", options));
  }

  /** DAU over the users of each rolling `window` or calendar `period`. */
  stickiness(options?: WindowOptions): Table<rows.StickinessRow> {
    return savedTable(askWindow(this, "stickiness", options));
  }

  /** For each cohort and age, how many users came back. A cell in the future has no row. */
  retention(options?: RetentionOptions): Table<rows.RetentionRow> {
    return savedTable(askRetention(this, options, (all, question) => all.retention(question)));
  }

  /** The offsets retained at `age`, of the cohort that begins on `start`. */
  retentionUsers(start: Day, age: number, options?: RetentionOptions): Bitmap {
    const cell = [check.day(start), check.int("age", age)] as const;
    return adopt(askRetention(this, options, (all, asked) => all.retention_users(...cell, asked)));
  }

  /** New, returning, resurrected and dormant users, from the second period on. */
  lifecycle(settings: LifecycleOptions = {}): Table<rows.LifecycleRow> {
    const { period, weekStart, knownBefore = null, ...rest } = check.options(settings);
    const words = [check.word(period), check.word(weekStart)] as const;
    return savedTable(ask(this, rest, (all) => all.lifecycle(...words, users(knownBefore))));
  }

  /** How many users were active on exactly 1, 2, ... days of the range. */
  daysActive(start: Day, end: Day, options?: Where): Table<rows.DaysActiveRow> {
    return savedTable(
      ask(this, options, (all) => all.days_active(check.day(start), check.day(end))),
    );
  }

  /** How many users have a current streak of exactly 1, 2, ... days. */
  streakHistogram(today: Day, settings: StreakOptions = {}): Table<rows.StreakLengthRow> {
    const { grace = false, ...rest } = check.options(settings);
    return savedTable(
      ask(this, rest, (all) => all.streak_histogram(check.day(today), check.bit(grace))),
    );
  }

  /** A row for each offset. `uid` and `truncated` are built when read, so read them before `dispose()`. */
  streaks(today: Day, settings: StreakOptions = {}): Table<rows.UserStreakRow> {
    const { grace = false, where, ...rest } = check.options(settings);
    const asked = [check.day(today), check.bit(grace)] as const;
    const options = { ...rest, where: where == null ? null : new Bitmap(users(where)) };
    const [shape, lengths] = ask(this, options, (all) => all.streaks(...asked));
    return lazyTable(shape, lengths, {
      saved: () => ask(this, options, (all) => all.streaks_saved(...asked)),
      column: (name) => ask(this, options, (all) => all.streaks_column(...asked, name)),
    });
  }

  /** The `top` users by streak and then by id. Ties rank 1, 1, 3. */
  leaderboard(today: Day, settings: LeaderboardOptions = {}): Table<rows.LeaderRow> {
    const { top = 10, by, grace = false, ...rest } = check.options(settings);
    const asked = [
      check.day(today),
      check.int("top", top),
      check.word(by),
      check.bit(grace),
    ] as const;
    return savedTable(ask(this, rest, (all) => all.leaderboard(...asked)));
  }

  /** The keys and values of any layout, ready for MSET. */
  toKeys(keys: Keys, options?: Where): Record<string, Bytes> {
    return outputEntries(ask(this, options, (all) => all.to_keys(keyPattern(keys))));
  }

  /** Who was active when, as two columns. */
  toEvents(options?: Where): { uid: Uids; date: string[] } {
    return ask(this, options, (all) => all.to_events());
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return inner(this).describe().summary;
  }
}
