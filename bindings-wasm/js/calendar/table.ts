/** A view's days as a table. */

import type { Cell, DayState } from "../results.ts";
import { addDays } from "./dates.ts";
import type { Label } from "./labels.ts";
import type { Layout } from "./layout.ts";
import type { Step } from "./strip.ts";
import { type Child, type Tree, tree } from "./tree.ts";
import type { Wording } from "./wording.ts";

/** Content to show under a day. A string is shown as text, and an element only by the element. */
export type RenderDay = (cell: Cell) => string | Element | null | undefined;

export interface Picture extends Layout {
  words: Wording;
  renderDay?: RenderDay;
  /** In the element, the one day in the tab order. */
  focused?: string;
  pending?: string;
}

/** States differ by more than colour, and read without any style sheet. */
export const MARKS: Partial<Record<DayState | "reward", string>> = {
  signed: "✓",
  made_up: "↺",
  can_make_up: "+",
  rest: "–",
  frozen: "❄︎",
  unknown: "?",
  reward: "★",
};

/** A longer name than this does not fit a column on a phone. */
const LONGEST_WEEKDAY = 4;

export function labelOf(state: string): Label {
  return state.replace(/_(.)/g, (_, letter) => letter.toUpperCase()) as Label;
}

function headingOf(words: Wording, { number }: Step, date: string): string {
  if (number) return words.text("day", { n: number });
  return words.date(date, { month: "numeric", day: "numeric" });
}

function day(picture: Picture, cell: Cell | null, following?: Cell | null): Tree {
  if (!cell) return tree("td", {});
  const { words, focused, isHeatmap } = picture;
  const { date, state, today, inStreak, nextReward, outside } = cell;
  const step = picture.steps?.[picture.cells.indexOf(cell)];
  const content = isHeatmap ? undefined : (picture.renderDay?.(cell) ?? step?.prize);
  const points = step?.points ? `+${words.number(step.points)}` : undefined;
  const isReward = nextReward || (step?.isReward && state === "future");
  const heading = step && headingOf(words, step, date);
  const number = !step && words.number(Number(date.slice(8)));
  // A range's rows run through several months, so each one's first day names it.
  const opensMonth = picture.view === "range" && !isHeatmap && date.endsWith("-01");
  const month = opensMonth && words.date(date, { month: "short" });
  // The name starts with what can be seen, for those who steer by voice.
  const name = [
    heading,
    month && `${number} ${month}`,
    points !== content && points,
    typeof content === "string" && content,
    words.date(date, { dateStyle: "full" }),
    words.text(outside ? "outside" : labelOf(state)),
    isReward && words.text("reward"),
  ];
  const parts = [
    "day",
    state,
    today && "current",
    inStreak && "in-streak",
    nextReward && "next-reward",
    isReward && "reward",
    points && "paying",
    outside && "outside",
    date === picture.pending && "pending",
  ];
  const label = name.filter(Boolean).join(", ");
  const attributes = {
    part: parts.filter(Boolean).join(" "),
    "data-date": date,
    "data-state": state,
    "data-joins": !step && inStreak && following?.inStreak && "",
    "aria-label": label,
    title: label,
    "aria-current": today && "date",
    tabindex: focused && (date === focused ? 0 : -1),
  };
  const mark = tree("i", {}, MARKS[isReward ? "reward" : state]);
  if (isHeatmap) return tree("td", attributes, tree("span", {}, mark));
  const title = step && words.text("points", { n: step.points });
  return tree(
    "td",
    attributes,
    heading && tree("small", {}, heading),
    tree("span", {}, number, mark),
    month && tree("small", {}, " ", month),
    points && points !== content && tree("small", { part: "points", dir: "ltr", title }, points),
    tree("small", { part: "prize" }, focused ? tree("slot", { name: date }, content) : content),
  );
}

function weekdays({ cells, weeks, words, isHeatmap }: Picture): Tree[] {
  const blanks = weeks.flat().findIndex(Boolean);
  const dates = [7, 8, 9, 10, 11, 12, 13].map((days) => addDays(cells[0].date, days - blanks));
  const fits = (date: string) => words.date(date, { weekday: "short" }).length <= LONGEST_WEEKDAY;
  const weekday = dates.every(fits) ? "short" : "narrow";
  return dates.map((date) => {
    const abbr = words.date(date, { weekday: "long" });
    const scope = isHeatmap ? "row" : "col";
    return tree("th", { scope, part: "weekday", abbr }, words.date(date, { weekday }));
  });
}

/** Each month's name, over the weeks that it starts in. One with too few of them goes unnamed. */
function months({ cells, weeks, words }: Picture): Tree[] {
  const firsts = weeks.flatMap((week, column) => {
    const first = week.find((cell) => cell?.date.endsWith("-01")) ?? (column ? null : cells[0]);
    return first ? { column, date: first.date } : [];
  });
  return firsts.map(({ column, date }, index) => {
    const colspan = (firsts[index + 1]?.column ?? weeks.length) - column;
    const name = colspan > 2 && words.date(date, { month: "short" });
    return tree(name ? "th" : "td", { scope: name && "col", colspan }, name);
  });
}

/** The table's head and body. */
export function rows(picture: Picture): Child[] {
  const { weeks, isHeatmap, steps } = picture;
  const row = (children: Child[]) => tree("tr", {}, ...children);
  const names = weekdays(picture);
  const head = isHeatmap ? [tree("td", {}), ...months(picture)] : names;
  const body = isHeatmap
    ? names.map((name, at) => [name, ...weeks.map((week) => day(picture, week[at] ?? null))])
    : weeks.map((week) => week.map((cell, at) => day(picture, cell, week[at + 1])));
  return [!steps && tree("thead", {}, row(head)), tree("tbody", {}, ...body.map(row))];
}
