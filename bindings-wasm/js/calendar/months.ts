/** Which months a view needs. */

import type { CalendarOptions, SignIns } from "../signin.ts";
import { addDays, addMonths, monthOf } from "./dates.ts";
import type { Layout } from "./layout.ts";

/** A handler reads 400 days at once. */
const MOST_MONTHS = 13;

export function inOrder(months: string[]): string[] {
  return [...new Set(months)].sort();
}

/** Those that are drawn, or whose chests and quota are, and that have begun. */
export function monthsShown({ cells, month, today }: Layout): string[] {
  const months = inOrder([month, ...cells.map(({ date }) => monthOf(date))]);
  return months.filter((month) => month < today);
}

/** The day to load for a cell that is drawn as unknown, as forgiving it can depend on an earlier one. */
function causeOfDoubt(days: SignIns, date: string, rules: CalendarOptions): string {
  if (days.streak(date).needs === date) return date;
  const eve = addDays(date, -1);
  return days.rangeGrid(eve, eve, eve, { ...rules, grace: false }).streak.needs ?? date;
}

export function monthsForCells(days: SignIns, { cells, rules }: Layout): string[] {
  const unknown = cells.filter(({ state }) => state === "unknown").map(({ date }) => date);
  return unknown[0] ? [causeOfDoubt(days, unknown[0], rules), ...unknown].map(monthOf) : [];
}

/** A run that has already lasted a month is likely to go on, so a year is asked for at once. */
function monthsBackFrom(day: string | null | undefined, isLong: boolean): string[] {
  if (!day) return [];
  return Array.from({ length: isLong ? 12 : 1 }, (_, back) => monthOf(addMonths(day, -back)));
}

export function monthsForStreak({ grid: { streak } }: Layout): string[] {
  return monthsBackFrom(streak.needs, streak.span > 31);
}

export function monthsForGoal({ goal }: Layout): string[] {
  return monthsBackFrom(goal?.needs, Number(goal?.length) > 4);
}

/** The latest of these months that one request can read. */
export function oneRequest(months: string[]): string[] {
  return inOrder(months).filter(
    (month, _, all) => addMonths(`${month}-01`, MOST_MONTHS - 1) > `${all.at(-1)}`,
  );
}
