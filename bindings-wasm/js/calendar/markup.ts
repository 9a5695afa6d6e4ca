/** A whole calendar. The static views and the element share it. */

import type { NextReward, Streak } from "../results.ts";
import { labelOf, MARKS, type Picture, rows } from "./table.ts";
import { type Child, type Tree, tree } from "./tree.ts";

/** The figures above the days. */
export interface Standing {
  streak: Streak;
  nextReward: NextReward | null;
  makeupsLeft?: number | null;
}

export interface Surroundings {
  standing: Standing;
  theme?: string | null;
  /** The element's buttons, beside the title and under the days. */
  navigation?: Child[];
  actions?: Child[];
  isBusy?: boolean;
}

/** A label keeps its own direction, as English does on an Arabic page. */
export function phrase(tag: string, part: string, ...children: Child[]): Tree {
  return tree(tag, { part }, tree("bdi", {}, ...children));
}

/** A count that unknown days could raise is a lower bound, and a bound of 0 says nothing. */
function figure({ words }: Picture, count: number, isPartial: boolean): string {
  if (!isPartial) return words.number(count);
  return count ? `${words.number(count)}+` : "…";
}

function progress(text: string, value: number, max: number): Tree {
  const bar = tree("progress", { max, value, "aria-label": text });
  return tree("p", { part: "progress" }, tree("bdi", {}, text), " ", bar);
}

function summary(picture: Picture, { streak, nextReward }: Standing): Tree {
  const { words, goal } = picture;
  const { length, truncated } = goal ?? streak;
  const count = tree("b", {}, figure(picture, length, truncated));
  const unit = words.text(goal ? `${goal.period}Streak` : "streak");
  let ahead: Child;
  if (goal) {
    const n = figure(picture, goal.done, truncated && !goal.done);
    ahead = progress(
      words.text(`${goal.period}Goal`, { n, length: goal.days }),
      goal.done,
      goal.days,
    );
  } else if (nextReward) {
    const { length, previous, remaining } = nextReward;
    const text = words.text("nextReward", { n: remaining, length });
    ahead = progress(text, length - previous - remaining, length - previous);
  }
  return tree("div", { part: "summary" }, phrase("p", "streak", count, ` ${unit}`), ahead);
}

function legend(picture: Picture, { streak, makeupsLeft }: Standing): Tree {
  const { cells, words, grid, steps } = picture;
  const has = (state: string) =>
    cells.some((cell) =>
      state === "reward" ? cell.nextReward : cell.state === state && !cell.outside,
    );
  const keys = Object.entries(MARKS).map(([state, mark]) => {
    const sample = tree("span", { "aria-hidden": "true" }, tree("i", {}, mark));
    return has(state) && tree("li", { "data-state": state }, sample, words.text(labelOf(state)));
  });
  const total = figure(picture, grid.signed, has("unknown"));
  return tree(
    "ul",
    { part: "legend" },
    ...keys,
    streak.freezes > 0 && phrase("li", "freezes", words.text("freezes", { n: streak.freezes })),
    makeupsLeft != null && phrase("li", "makeups", words.text("makeupsLeft", { n: makeupsLeft })),
    !steps && phrase("li", "total", words.text("total", { n: total })),
  );
}

function titleOf({ view, cells, words }: Picture): string {
  const first = cells[0].date;
  if (view === "year") return words.date(first, { year: "numeric" });
  if (view === "month") return words.date(first, { year: "numeric", month: "long" });
  return words.date(first, { year: "numeric", month: "short", day: "numeric" }, cells.at(-1)?.date);
}

export function calendar(picture: Picture, around: Surroundings): Tree {
  const { words, isHeatmap, focused } = picture;
  const { standing, navigation = [], actions = [] } = around;
  const title = titleOf(picture);
  const frame = {
    class: "daybits",
    part: "calendar",
    lang: words.locale,
    dir: words.isRightToLeft && "rtl",
    "data-view": picture.view,
    "data-shape": isHeatmap ? "heatmap" : picture.steps && "strip",
    "data-theme": around.theme ?? "auto",
  };
  const heading = tree("b", { part: "title", "aria-live": focused && "polite" }, title);
  // With no day to focus, the keyboard needs another way to scroll.
  const scrolls = isHeatmap && !focused && { tabindex: 0, role: "group", "aria-label": title };
  const table = {
    part: "grid",
    role: focused && "grid",
    "aria-label": title,
    "aria-busy": focused && `${around.isBusy}`,
  };
  return tree(
    "div",
    frame,
    summary(picture, standing),
    tree("div", { part: "header" }, heading, ...navigation),
    tree("div", { part: "scroller", ...scrolls }, tree("table", table, ...rows(picture))),
    legend(picture, standing),
    ...actions,
  );
}
