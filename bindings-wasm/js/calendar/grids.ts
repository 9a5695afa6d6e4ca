/** Grids for views, in which an unsigned today does not end the streak unless told. */

import type { Day } from "../check.ts";
import type { Cell, Grid } from "../results.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { plainDate } from "../time.ts";

export interface MonthOptions extends CalendarOptions {
  today: Day;
  /** Such as `"2026-05"`; today's unless told. */
  month?: string;
}

export interface YearOptions extends CalendarOptions {
  today: Day;
  /** Today's unless told. */
  year?: number;
}

/** A month's calendar as plain data. */
export function monthGrid(
  signIns: SignIns | string,
  { today, month, grace, ...options }: MonthOptions,
): Grid {
  return SignIns.fromJSON(signIns).monthGrid(month ?? plainDate(today).slice(0, 7), today, {
    grace: grace ?? true,
    ...options,
  });
}

/** A year's calendar as plain data. */
export function yearGrid(
  signIns: SignIns | string,
  { today, year, grace, ...options }: YearOptions,
): Grid {
  return SignIns.fromJSON(signIns).yearGrid(year ?? Number(plainDate(today).slice(0, 4)), today, {
    grace: grace ?? true,
    ...options,
  });
}

export function cells(grid: Grid): [Cell, ...Cell[]] {
  return grid.weeks.flat().filter(Boolean) as [Cell, ...Cell[]];
}

/** One day, as react-activity-calendar takes it. */
export interface ActivityRow {
  date: string;
  count: number;
  level: number;
}

/** A grid's days as react-activity-calendar takes them. Signed days have level 4, made-up ones 2. */
export function activityRows(grid: Grid): ActivityRow[] {
  return cells(grid).map(({ date, state }) => {
    const level = state === "signed" ? 4 : state === "made_up" ? 2 : 0;
    return { date, count: Math.sign(level), level };
  });
}
