/** A whole calendar. The static views and the element share it. */

import type { NextReward, Reward, Streak } from "../results.ts";
import { chests } from "./chests.ts";
import { monthOf } from "./dates.ts";
import type { Question } from "./facts.ts";
import type { Label } from "./labels.ts";
import { offSeason } from "./layout.ts";
import { inOrder } from "./months.ts";
import { labelOf, MARKS, type Picture, rows } from "./table.ts";
import { type Child, type Tree, tree } from "./tree.ts";

/** The figures above the days. */
export interface Standing {
  streak: Streak;
  nextReward: NextReward | null;
  /** What is left of the quota of today's month. Without it, no month's quota is shown. */
  makeupsLeft?: number | null;
}

export interface Surroundings {
  standing: Standing;
  theme?: string | null;
  /** The element's buttons, beside the title and under the days. */
  navigation?: Child[];
  actions?: Child[];
  isBusy?: boolean;
  /** Drawn with the buttons `confirm` and `cancel`; with no card, with `cancel` alone. */
  question?: Question;
  /** The rewards that were just announced. The celebration plays once, when they first appear. */
  celebrated?: Reward[];
  /** Draws no chest as a button. A claimable one is otherwise a `button[data-claim]`. */
  readonly?: boolean;
}

/** A label keeps its own direction, as English does on an Arabic page. */
export function phrase(tag: string, part: string, ...children: Child[]): Tree {
  return tree(tag, { part }, tree("bdi", {}, ...children));
}

export function button(part: string, text: string, attributes = {}, ...more: Child[]): Tree {
  return tree("button", { type: "button", part, ...attributes }, text, ...more);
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
  // An ellipsis is no figure to set large.
  const count = tree(truncated && !length ? "span" : "b", {}, figure(picture, length, truncated));
  const unit = words.text(goal ? `${goal.period}Streak` : "streak", { n: length });
  let ahead: Child;
  if (goal) {
    const done = Math.min(goal.done, goal.days);
    const n = truncated && !done ? "…" : done;
    const text = words.text(`${goal.period}Goal`, { n, length: goal.days });
    ahead = !offSeason(picture) && progress(text, done, goal.days);
  } else if (nextReward) {
    const { length, previous, remaining } = nextReward;
    const text = words.text("nextReward", { n: remaining, length });
    ahead = progress(text, length - previous - remaining, length - previous);
  }
  return tree("div", { part: "summary" }, phrase("p", "streak", count, ` ${unit}`), ahead);
}

function legend(picture: Picture): Tree {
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
    !steps && phrase("li", "total", words.text("total", { n: total, count: grid.signed })),
  );
}

/** What is left of the quota of each month that has a day on offer, or else of the shown one. */
function quotas(picture: Picture, standing: Standing): Child[] {
  const { words, facts, cells, steps, today } = picture;
  // A strip lists a missed day only if a card would make it up.
  const offered = cells.filter(
    ({ state }) => state === "can_make_up" || (steps && state === "missed"),
  );
  const months = offered[0] ? inOrder(offered.map(({ date }) => monthOf(date))) : [picture.month];
  return months.map((month) => {
    const isThisMonth = month === monthOf(today);
    const isShown = month === picture.month;
    const told = isShown ? picture : facts.months?.find((one) => one.month === month);
    // An older server tells only the quota of today's month.
    const n = (isThisMonth && !facts.months ? standing : told)?.makeupsLeft;
    const name = !isShown && !isThisMonth && `${words.month(month)} · `;
    const label = isThisMonth ? "makeupsLeft" : "makeupsLeftIn";
    return n != null && phrase("li", "makeups", name, words.text(label, { n }));
  });
}

/** What the user holds, and has done in all. */
function holdings(picture: Picture, standing: Standing): Child {
  const { words, facts, rules } = picture;
  const { cards, freezes = standing.streak.freezes, total, longest } = facts;
  const item = (part: string, label: Label, n?: number | null) =>
    n != null && phrase("li", part, words.text(label, { n }));
  const hasFreezes = freezes > 0 || (facts.months && rules.freezeEvery);
  const takesOnlyCards = rules.makeupCards && !rules.makeupsPerMonth;
  const hasQuota = standing.makeupsLeft != null && !takesOnlyCards;
  const items = [
    ...(hasQuota ? quotas(picture, standing) : []),
    rules.makeupCards && item("cards", "cards", cards),
    !!hasFreezes && item("freezes", "freezes", freezes),
    item("lifetime", "lifetime", total),
    item("longest", "longest", longest),
  ];
  return items.some(Boolean) && tree("ul", { part: "holdings" }, ...items);
}

function cardQuestion({ words }: Picture, { date, cards }: Question): Tree {
  const text = cards ? words.text("useCard", { n: cards }) : words.text("noCards");
  const day = words.date(date, { dateStyle: "long" });
  return tree(
    "div",
    { part: "question", role: "alertdialog", "aria-label": `${day}: ${text}` },
    tree("bdi", {}, day),
    tree("p", {}, tree("bdi", {}, text)),
    cards > 0 && button("confirm", words.text("confirm")),
    button("cancel", words.text("cancel")),
  );
}

function celebration(): Tree {
  const sheet = tree("b", {});
  return tree("div", { part: "celebration" }, sheet, sheet, sheet);
}

function titleOf({ view, cells, steps, words }: Picture): string {
  const first = cells[0].date;
  if (view === "year") return words.date(first, { year: "numeric" });
  if (view === "month") return words.date(first, { year: "numeric", month: "long" });
  const last = cells.filter((_, at) => !steps || steps[at]?.number).at(-1)?.date;
  return words.date(first, { year: "numeric", month: "short", day: "numeric" }, last);
}

export function calendar(picture: Picture, around: Surroundings): Tree {
  const { words, isHeatmap, focused } = picture;
  const { standing, question, celebrated, navigation = [], actions = [] } = around;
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
    question && cardQuestion(picture, question),
    legend(picture),
    chests(picture, around.readonly),
    holdings(picture, standing),
    celebrated?.[0] && celebration(),
    ...actions,
  );
}
