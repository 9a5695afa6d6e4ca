/** Where a key moves the focus in an ARIA grid of days. */

import { utc } from "./labels.ts";
import type { View } from "./markup.ts";

function iso(date: Date): string {
  const text = date.toISOString().slice(0, 10);
  return text[0] === "+" ? "9999-12-31" : text < "0001" ? "0001-01-01" : text;
}

function addDays(date: string, days: number): string {
  return iso(new Date(utc(date).getTime() + days * 864e5));
}

/** The same day of another month, or that month's last. */
export function addMonths(date: string, months: number): string {
  const moved = utc(date);
  const day = moved.getUTCDate();
  moved.setUTCMonth(moved.getUTCMonth() + months + 1, 0);
  moved.setUTCDate(Math.min(day, moved.getUTCDate()));
  return iso(moved);
}

export function moveFocus(event: KeyboardEvent, cell: HTMLElement, view: View): string | undefined {
  const date = cell.dataset.date ?? "";
  const [across, down] = view === "month" ? [1, 7] : [7, 1];
  const forward = getComputedStyle(cell).direction === "rtl" ? -across : across;
  const days = { ArrowLeft: -forward, ArrowRight: forward, ArrowUp: -down, ArrowDown: down }[
    event.key
  ];
  const pages = { PageUp: -1, PageDown: 1 }[event.key];
  const end = { Home: 0, End: -1 }[event.key];
  if (days) return addDays(date, days);
  if (pages) return addMonths(date, pages * (event.shiftKey || view === "year" ? 12 : 1));
  if (end === undefined) return undefined;
  const reach = cell
    .closest(event.ctrlKey ? "table" : "tr")
    ?.querySelectorAll<HTMLElement>("[data-date]");
  return Array.from(reach ?? [], (day) => day.dataset.date)
    .sort()
    .at(end);
}
