/** The ways into an `Activity`. The core reads their options. */

import type * as glue from "#glue";
import { type Value, view } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import type { Keys } from "./keys.ts";
import { Chunks, type RdbFile } from "./rdb.ts";

/** Finishing a loader frees it. */
function fillAndFinish(loader: glue.Loader, fill: () => void): glue.Activity {
  try {
    fill();
  } catch (thrown) {
    loader.free();
    throw thrown;
  }
  return loader.finish();
}

export function fromKeys(
  values: Pairs<string | Uint8Array, Value>,
  keys: Keys,
  options?: object,
): glue.Activity {
  const loader = core().Loader.start(keys, options, false);
  return fillAndFinish(loader, () => {
    for (const [key, value] of check.pairs(values)) {
      if (typeof key === "string") loader.add(check.wellFormed(key), value);
      else loader.add_raw(view(key ?? undefined), value);
    }
  });
}

export function fromEvents(
  uids: Iterable<Uid>,
  dates: Iterable<Day>,
  options?: object,
): glue.Activity {
  const distinct = new Map<string, number>();
  const indexes = Uint32Array.from(check.list(dates), (given) => {
    const date = check.day(given);
    if (!distinct.has(date)) distinct.set(date, distinct.size);
    return distinct.get(date) ?? 0;
  });
  return core().load_events(uidColumn(uids), [...distinct.keys()], indexes, options);
}

export function fromRdb(files: RdbFile | RdbFile[], keys: Keys, options?: object): glue.Activity {
  const loader = core().Loader.start(keys, options, true);
  return fillAndFinish(loader, () => {
    for (const file of Array.isArray(files) ? files : [files]) {
      const chunks = new Chunks(file);
      try {
        chunks.during(() => loader.add_rdb(chunks));
      } finally {
        chunks.close();
      }
    }
  });
}
