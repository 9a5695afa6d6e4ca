/** A grid as HTML. The static views and the element share it. */

import type { Cell, DayState, Grid } from "../results.ts";
import { cells } from "./grids.ts";
import { escapeHtml, type Labels, utc, type Wording } from "./labels.ts";

export type View = "month" | "year";

/** What the element adds to a static view. */
export interface Controls {
  navigation: string;
  action: string;
  /** The one cell in the tab order. */
  focused: string;
  pending?: string;
}

/** States differ by more than colour, and read without any style sheet. */
const MARKS: Partial<Record<DayState, string>> = {
  signed: "✓",
  made_up: "↺",
  can_make_up: "+",
  rest: "–",
  frozen: "❄︎",
  unknown: "?",
};
const LEGEND: DayState[] = ["signed", "made_up", "can_make_up", "rest", "frozen", "unknown"];

function label(state: DayState): keyof Labels {
  return state.replace(/_(.)/g, (_, letter) => letter.toUpperCase()) as keyof Labels;
}

function parts(...names: (string | false)[]): string {
  return `part="${names.filter(Boolean).join(" ")}"`;
}

function day(cell: Cell | null, view: View, words: Wording, controls?: Controls): string {
  if (!cell) return "<td></td>";
  const { date, state, today, inStreak, nextReward } = cell;
  const name = [
    words.date(date, { dateStyle: "full" }),
    words.html(label(state)),
    nextReward && words.html("reward"),
  ]
    .filter(Boolean)
    .join(", ");
  const attributes = [
    parts(
      "day",
      state,
      today && "current",
      inStreak && "in-streak",
      nextReward && "next-reward",
      date === controls?.pending && "pending",
    ),
    `data-date="${date}" data-state="${state}" aria-label="${name}" title="${name}"`,
    today && 'aria-current="date"',
    controls && `tabindex="${date === controls.focused ? 0 : -1}"`,
  ];
  const number = view === "month" ? Number(date.slice(8)) : "";
  return `<td ${attributes.filter(Boolean).join(" ")}><span>${number}<i>${nextReward ? "★" : (MARKS[state] ?? "")}</i></span></td>`;
}

function weekday(grid: Grid, column: number, words: Wording, scope: string): string {
  // The second week of any grid is whole.
  const date = utc(grid.weeks[1]?.[column]?.date ?? "");
  return `<th scope="${scope}" part="weekday" abbr="${words.date(date, { weekday: "long" })}">${words.date(date, { weekday: "short" })}</th>`;
}

function table(grid: Grid, view: View, words: Wording, controls?: Controls): string {
  const row = (html: string[]) => `<tr>${html.join("")}</tr>`;
  const days = (list: (Cell | null)[]) => list.map((cell) => day(cell, view, words, controls));
  const seven = [0, 1, 2, 3, 4, 5, 6];
  if (view === "month") {
    const head = row(seven.map((column) => weekday(grid, column, words, "col")));
    return `<thead>${head}</thead><tbody>${grid.weeks.map((week) => row(days(week))).join("")}</tbody>`;
  }
  const firsts = grid.weeks.flatMap((week, column) =>
    week
      .filter((cell) => cell?.date.endsWith("-01"))
      .map((cell) => ({ column, date: cell?.date ?? "" })),
  );
  const months = firsts.map(({ column, date }, index) => {
    const span = (firsts[index + 1]?.column ?? grid.weeks.length) - column;
    return `<th scope="col" colspan="${span}">${words.date(date, { month: "short" })}</th>`;
  });
  const rows = seven.map((at) =>
    row([weekday(grid, at, words, "row"), ...days(grid.weeks.map((week) => week[at] ?? null))]),
  );
  return `<thead>${row(["<td></td>", ...months])}</thead><tbody>${rows.join("")}</tbody>`;
}

function summary({ streak, nextReward }: Grid, words: Wording): string {
  const count = `<p part="streak"><b>${streak.length}${streak.truncated ? "+" : ""}</b> ${words.html("streak")}</p>`;
  if (!nextReward) return `<div part="summary">${count}</div>`;
  const { length, previous, remaining } = nextReward;
  const text = words.html("nextReward", { n: remaining, length });
  const bar = `<progress max="${length - previous}" value="${length - previous - remaining}" aria-label="${text}"></progress>`;
  return `<div part="summary">${count}<p part="progress">${text} ${bar}</p></div>`;
}

function legend(grid: Grid, words: Wording): string {
  const shown = LEGEND.filter((state) => cells(grid).some((cell) => cell.state === state));
  const keys = shown.map(
    (state) =>
      `<li data-state="${state}"><span aria-hidden="true"><i>${MARKS[state]}</i></span> ${words.html(label(state))}</li>`,
  );
  return `<ul part="legend">${keys.join("")}<li part="total">${words.html("total", { n: grid.signed })}</li></ul>`;
}

export function calendarHtml(
  grid: Grid,
  view: View,
  words: Wording,
  theme?: string | null,
  controls?: Controls,
): string {
  const title = words.date(cells(grid)[0].date, {
    year: "numeric",
    month: view === "month" ? "long" : undefined,
  });
  const scrollable =
    view === "year" && !controls ? ` tabindex="0" role="group" aria-label="${title}"` : "";
  return [
    `<div class="daybits" part="calendar" lang="${escapeHtml(words.locale)}" data-view="${view}" data-theme="${escapeHtml(theme ?? "auto")}">`,
    summary(grid, words),
    `<div part="header"><b part="title">${title}</b>${controls?.navigation ?? ""}</div>`,
    `<div part="scroller"${scrollable}><table part="grid"${controls ? ' role="grid"' : ""} aria-label="${title}">`,
    `${table(grid, view, words, controls)}</table></div>`,
    legend(grid, words),
    `${controls?.action ?? ""}</div>`,
  ].join("");
}
