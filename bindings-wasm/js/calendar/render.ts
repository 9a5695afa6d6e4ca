/** Calendars as HTML strings. They need no DOM and no script. */

import type { SignIns } from "../signin.ts";
import { type MonthOptions, monthGrid, type YearOptions, yearGrid } from "./grids.ts";
import { type Labels, Wording } from "./labels.ts";
import { calendarHtml, type View } from "./markup.ts";
import css from "./styles.css";

export interface ViewOptions {
  /** The language of dates and labels; English unless told. */
  locale?: string;
  labels?: Partial<Labels>;
  /** The reader's own preference unless told. */
  theme?: "light" | "dark";
  /** Set it to false to leave out the `<style>` element, and serve `calendarStyles` yourself. */
  styles?: boolean;
}

export const calendarStyles: string = css;

function render(
  view: View,
  signIns: SignIns | string,
  options: MonthOptions & YearOptions & ViewOptions,
): string {
  const { locale, labels, theme, styles, ...rest } = options;
  const grid = (view === "month" ? monthGrid : yearGrid)(signIns, rest);
  return (
    ((styles ?? true) ? `<style>${css}</style>` : "") +
    calendarHtml(grid, view, new Wording(locale, labels), theme)
  );
}

export function renderMonth(
  signIns: SignIns | string,
  options: MonthOptions & ViewOptions,
): string {
  return render("month", signIns, options);
}

export function renderYear(signIns: SignIns | string, options: YearOptions & ViewOptions): string {
  return render("year", signIns, options);
}
