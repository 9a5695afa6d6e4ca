/** The shown month's totals as a row of chests, with any other reward that waits for a claim. */

import type { Chest } from "./facts.ts";
import { hasPages } from "./keyboard.ts";
import type { Picture } from "./table.ts";
import { type Child, type Tree, tree } from "./tree.ts";

function chest(picture: Picture, { days, points, state, id }: Chest, readonly?: boolean): Tree {
  const { words } = picture;
  const month = id?.match(/^month_total:\d+:(\d{4}-\d\d)/)?.[1];
  const claim = state === "claimable" && !readonly && id;
  const label = state === "claimable" ? (claim ? "claim" : "reached") : state;
  return tree(
    claim ? "button" : "div",
    { part: `chest ${state}`, type: claim ? "button" : undefined, "data-claim": claim || false },
    tree("span", {}),
    points > 0 && tree("b", { dir: "ltr" }, `+${words.number(points)} `),
    month && month !== picture.month && tree("small", {}, words.month(month), " "),
    tree("small", {}, words.text("chest", { n: days }), " "),
    tree("small", {}, words.text(label)),
  );
}

export function chests(picture: Picture, readonly?: boolean): Child {
  const { facts, month, view, words } = picture;
  const { chests: totals = [], signed = 0 } =
    facts.months?.find((one) => one.month === month) ?? {};
  // Where there are pages, another month's chest is on that month's page.
  const waiting = (facts.unpaid ?? [])
    .filter(({ kind }) => facts.claim?.includes(kind))
    .filter(({ kind }) => kind !== "month_total" || !hasPages(picture))
    .filter(({ id }) => !totals.some((total) => total.id === id))
    .map(({ at, points, id }): Chest => ({ days: at, points, id, state: "claimable" }));
  const row = [...totals, ...waiting].map((one) => chest(picture, one, readonly));
  // Only a month's page says by itself whose chests these are.
  const name = words.month(month);
  const caption =
    view !== "month" && totals[0] && `${name} · ${words.text("total", { n: signed })}`;
  return row[0] && tree("div", { part: "chests" }, caption && tree("p", {}, caption), ...row);
}
