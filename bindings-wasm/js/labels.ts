/** A column of labels, as a code for each row, so that each text crosses to wasm only once. */

import * as check from "./check.ts";

/** `null`, `undefined`, `NaN` and empty text are no label. */
export type Label = string | number | bigint | boolean | null | undefined;

export function codedLabels(labels: Iterable<Label>): [codes: Uint32Array, names: string[]] {
  const places = new Map<Label, number>();
  const rows = check.list(labels);
  const codes = new Uint32Array(rows.length);
  rows.forEach((label, row) => {
    if (!places.has(label)) places.set(label, places.size);
    codes[row] = places.get(label) as number;
  });
  return [codes, Array.from(places.keys(), nameOf)];
}

function nameOf(label: Label): string {
  const isMissing = label === null || label === undefined || Number.isNaN(label);
  return isMissing ? "" : check.groupName(label);
}
