/** What the element adds to a static view: its buttons and its messages. */

import { pointsOf } from "./facts.ts";
import { hasPages } from "./keyboard.ts";
import type { Label } from "./labels.ts";
import { offSeason } from "./layout.ts";
import { button, phrase, type Standing } from "./markup.ts";
import type { Message } from "./state.ts";
import type { Picture } from "./table.ts";
import { type Child, type Tree, tree } from "./tree.ts";

export function navigation(picture: Picture): Child[] {
  const { view, words } = picture;
  const tab = (name: "month" | "year") =>
    view !== "week" && button(name, words.text(name), { "aria-pressed": `${name === view}` });
  const arrow = (name: Label, sign: string) =>
    button(name, sign, { "aria-label": words.text(name) });
  return hasPages(picture)
    ? [tab("month"), tab("year"), arrow("previous", "‹"), arrow("next", "›")]
    : [];
}

/** The points that today's check-in pays at once, and so without those that wait for a claim. */
function pointsToday({ facts, today }: Picture): number {
  const earned = facts.coming?.find(({ date }) => date === today)?.earned ?? [];
  return pointsOf(earned.filter(({ kind }) => !facts.claim?.includes(kind)));
}

export function checkInButton(picture: Picture, isSigned: boolean, isSignedOut: boolean): Tree {
  const { words, pending } = picture;
  const label = pending ? "pending" : (offSeason(picture) ?? (isSigned ? "done" : "checkIn"));
  const points = label === "checkIn" ? pointsToday(picture) : 0;
  return button(
    "check-in",
    words.text(label),
    { dir: "auto", "aria-disabled": `${label !== "checkIn" || isSignedOut}` },
    points > 0 && " ",
    points > 0 && tree("b", { part: "pays", dir: "ltr" }, `+${words.number(points)}`),
  );
}

export function retryButton({ words }: Picture): Tree {
  return button("retry", words.text("retry"));
}

/** The live region. After a check-in it also tells the day and the streak, which others can see. */
export function announcement({ words }: Picture, { streak }: Standing, message?: Message): Child[] {
  if (!message) return [];
  const { label, kind, date, text, earned = [] } = message;
  const rewards = earned
    .filter(({ kind }) => kind !== "points")
    .map(({ kind, at }) =>
      words.text(kind === "month_total" ? "earnedTotal" : "earned", { length: at }),
    );
  const n = pointsOf(earned);
  if (n) rewards.push(words.text("earnedPoints", { n }));
  const unit = words.text("streak", { n: streak.length });
  const length = streak.truncated ? "" : ` ${words.number(streak.length)} ${unit}`;
  const news = `${words.text(label)}: ${words.date(date, { dateStyle: "long" })}.${length}`;
  const isNews = label === "signed" || label === "madeUp";
  return [
    (isNews || !kind) && phrase("p", "status", isNews ? news : words.text(label)),
    kind &&
      phrase("p", `status ${kind}`, text || [...new Set(rewards)].join(" ") || words.text(label)),
  ];
}
