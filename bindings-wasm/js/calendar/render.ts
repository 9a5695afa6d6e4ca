/** Calendars as HTML strings. They need no DOM and no script. */

import { type Day, optional, optionPairs } from "../check.ts";
import { type CalendarOptions, SignIns } from "../signin.ts";
import { plainDate } from "../time.ts";
import { cells, type MonthOptions, type YearOptions, yearGrid } from "./grids.ts";
import type { OwnLabels } from "./labels.ts";
import { type LayoutOptions, layOut } from "./layout.ts";
import { calendar } from "./markup.ts";
import css from "./styles.css";
import type { RenderDay } from "./table.ts";
import { toHtml } from "./tree.ts";
import { Wording } from "./wording.ts";

/** How a calendar that is rendered as HTML looks. */
export interface ViewOptions {
  /** The language of dates and labels; English unless told. */
  locale?: string;
  labels?: OwnLabels;
  /** The reader's own preference unless told. */
  theme?: "light" | "dark";
  /** Set it to false to leave out the `<style>` element, and serve `calendarStyles` yourself. */
  styles?: boolean;
  renderDay?: RenderDay;
}

export interface RenderOptions extends CalendarOptions, LayoutOptions, ViewOptions {
  today: Day;
  /** Such as `"2026-05"`. Today's month, year or week is shown unless told. */
  month?: string;
}

/** The calendar's CSS, to serve yourself when you pass `styles: false`. */
export const calendarStyles: string = css;

/** The first day of a month in any of its spellings. */
export function firstOf(month: string): string {
  return cells(SignIns.fromDates([]).monthGrid(month, "2000-01-01"))[0].date;
}

/**
 * Any of the element's views.
 *
 * It takes a `SignIns` from any entry, or its JSON form, and gives the same HTML in every time
 * zone. Use the HTML alone, or put it inside the element, where it stays until the element knows
 * the streak. Under a strict style policy, pass `styles: false` and serve `calendarStyles`.
 */
export function renderCalendar(signIns: SignIns | string, options: RenderOptions): string {
  const given = optionPairs(options).filter(([, value]) => value != null);
  const { today, month, locale, labels, theme, styles, renderDay, ...rest } = Object.fromEntries(
    given,
  ) as unknown as RenderOptions;
  const { view, start, end, days, prizes, goalDays, goalPeriod, ...rules } = rest;
  const date = plainDate(today);
  const anchor = optional(month, firstOf) ?? date;
  const layout = layOut(SignIns.fromJSON(signIns), date, anchor, { grace: true, ...rules }, rest);
  const picture = { ...layout, words: new Wording(locale, labels), renderDay };
  const html = toHtml(calendar(picture, { standing: layout.grid, theme }));
  return (styles ?? true) ? `<style>${css}</style>${html}` : html;
}

/** `renderCalendar` for a month's view. */
export function renderMonth(
  signIns: SignIns | string,
  options: MonthOptions & ViewOptions,
): string {
  return renderCalendar(signIns, options);
}

/** `renderCalendar` for a year's view. */
export function renderYear(
  signIns: SignIns | string,
  { year, ...options }: YearOptions & ViewOptions,
): string {
  const month = cells(yearGrid(signIns, { today: options.today, year }))[0].date.slice(0, 7);
  return renderCalendar(signIns, { ...options, view: "year", month });
}
