/** Which days each view shows. The core says what each day is. */

import { type Day, int, list, optional, refuse } from "../check.ts";
import type { Cell, GoalStreak, Grid } from "../results.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { plainDate } from "../time.ts";
import { addDays, addMonths, monthOf } from "./dates.ts";
import type { Facts } from "./facts.ts";
import { cells } from "./grids.ts";
import { type Step, strip } from "./strip.ts";

const VIEWS = ["month", "year", "week", "strip", "range"] as const;
export type View = (typeof VIEWS)[number];

/** A range with more weeks than a month has is drawn as a year is. */
const MOST_ROWS = 6;
/** With make-ups it keeps its rows for longer, as only those are large enough to tap. */
const MOST_ROWS_TO_TAP = 10;

export interface LayoutOptions {
  /**
   * `"strip"` is the current reward cycle. A month unless told.
   *
   * A strip has five weeks at most, with the days that can be made up, and stops at a reset. Until
   * the streak is known, it shows the week. A range past six weeks, or ten with make-ups, is drawn
   * as a year is.
   */
  view?: View;
  /** A range's first and last days: those of the campaign, or else today, unless told. */
  start?: Day;
  end?: Day;
  /** A range's length, in place of its `start`. */
  days?: number;
  /**
   * In a strip, a label for each day of the streak. The list repeats.
   *
   * With `src`, a label shows only on a day that earns a reward. The attribute takes a JSON list,
   * or labels between commas. A label that has a comma, such as "1,000 coins", needs the list.
   */
  prizes?: Iterable<string>;
  /**
   * Shows the weeks or months in a row with this many signed days, in place of the streak.
   *
   * The goal follows the campaign, and the frozen and excused days.
   */
  goalDays?: number;
  goalPeriod?: "week" | "month";
}

export interface Layout {
  view: View;
  today: string;
  rules: CalendarOptions;
  facts: Facts;
  /** The month whose chests and quota are shown, and what is left of that quota. */
  month: string;
  makeupsLeft: number | null;
  /** Whether weeks are columns of small cells, and not rows. */
  isHeatmap: boolean;
  grid: Grid;
  weeks: (Cell | null)[][];
  cells: [Cell, ...Cell[]];
  /** In a strip, what each cell stands for. */
  steps?: Step[];
  goal?: GoalStreak & { days: number; period: "week" | "month" };
}

/** `anchor` is a day of the month, year or week to show. */
export function layOut(
  signIns: SignIns,
  today: string,
  anchor: string,
  rules: CalendarOptions,
  options: LayoutOptions,
  facts: Facts = {},
): Layout {
  const view = options.view ?? "month";
  if (!VIEWS.includes(view)) refuse("invalid", `the view is one of ${VIEWS}, not "${view}"`);
  const range = (start: Day, end: Day) => signIns.rangeGrid(start, end, today, rules);

  function week(date: string): Grid {
    const column = range(date, date).weeks.flat().findIndex(Boolean);
    return range(addDays(date, -column), addDays(date, 6 - column));
  }

  function givenRange(): Grid {
    const days = optional(options.days, (days) => int("days", days, 1, 65_535));
    const end = plainDate(options.end ?? (days ? today : (rules.ends ?? today)));
    const start = options.start ?? (days ? addDays(end, 1 - days) : rules.starts);
    return range(start ?? refuse("invalid", "a range needs its start, or its days"), end);
  }

  const grid = {
    month: () => signIns.monthGrid(monthOf(anchor), today, rules),
    year: () => signIns.yearGrid(Number(anchor.slice(0, 4)), today, rules),
    week: () => week(anchor),
    strip: () => week(today),
    range: givenRange,
  }[view]();
  const { goalDays: days, goalPeriod: period = "week" } = options;
  const excused = optional(rules.excused, SignIns.fromJSON)?.dates() ?? [];
  const mostRows = view === "range" && rules.makeupDays ? MOST_ROWS_TO_TAP : MOST_ROWS;
  const month = monthOf(view === "month" || view === "week" ? anchor : today);

  /** A month that has not begun has no quota to speak of. */
  function quota(): number | null {
    if (month > today) return null;
    const last = month < monthOf(today) ? addDays(addMonths(`${month}-01`, 1), -1) : today;
    const told = facts.months?.find((facts) => facts.month === month);
    return (told ?? signIns.checkIn(last, last, rules)).makeupsLeft;
  }

  const layout: Layout = {
    view,
    today,
    rules,
    facts,
    month,
    makeupsLeft: quota(),
    isHeatmap: grid.weeks.length > mostRows,
    grid,
    weeks: grid.weeks,
    cells: cells(grid),
    goal: optional(days, (days) => {
      const { weekStart, starts, ends } = rules;
      const frozen = [...list(rules.frozen ?? []), ...excused];
      const goal = signIns.goalStreak(today, { days, period, weekStart, starts, ends, frozen });
      return { ...goal, days, period };
    }),
    ...(view === "strip" &&
      strip(signIns, today, rules, grid.streak, list(options.prizes ?? []), facts)),
  };
  for (const cell of layout.cells) {
    if (cell.state === "future" && excused.includes(cell.date)) cell.state = "frozen";
    // A year's day opens its month, but a long range's leads nowhere, so it offers nothing.
    if (cell.state === "can_make_up" && view === "range" && layout.isHeatmap) cell.state = "missed";
  }
  return layout;
}

/** Whether today is before or after the campaign. */
export function offSeason({ today, rules }: Layout): "notStarted" | "ended" | undefined {
  if (today < plainDate(rules.starts ?? today)) return "notStarted";
  return today > plainDate(rules.ends ?? today) ? "ended" : undefined;
}
