/** Where a key moves the focus in an ARIA grid of days. */

import { addDays, addMonths } from "./dates.ts";
import type { Layout } from "./layout.ts";

/** The same day of a later or earlier page of the view. */
export function turnPages(date: string, pages: number, { view }: Layout): string {
  if (view === "week") return addDays(date, pages * 7);
  return addMonths(date, pages * (view === "year" ? 12 : 1));
}

export function hasPages({ view }: Layout): boolean {
  return view !== "strip" && view !== "range";
}

export function moveFocus(
  event: KeyboardEvent,
  cell: HTMLElement,
  layout: Layout,
): string | undefined {
  const date = cell.dataset.date ?? "";
  const [across, down] = layout.isHeatmap ? [7, 1] : [1, layout.weeks[0]?.length ?? 7];
  const forward = getComputedStyle(cell).direction === "rtl" ? -across : across;
  const days = { ArrowLeft: -forward, ArrowRight: forward, ArrowUp: -down, ArrowDown: down }[
    event.key
  ];
  const pages = { PageUp: -1, PageDown: 1 }[event.key];
  const end = { Home: 0, End: -1 }[event.key];
  if (days && hasPages(layout)) return addDays(date, days);
  if (days) return layout.cells[layout.cells.findIndex((day) => day.date === date) + days]?.date;
  if (pages && hasPages(layout))
    return event.shiftKey ? addMonths(date, pages * 12) : turnPages(date, pages, layout);
  if (end === undefined) return undefined;
  const reach = cell
    .closest(event.ctrlKey ? "table" : "tr")
    ?.querySelectorAll<HTMLElement>("[data-date]");
  return Array.from(reach ?? [], (day) => day.dataset.date)
    .sort()
    .at(end);
}
