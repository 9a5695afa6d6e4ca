/** The ways into an `Activity`. The core reads their options. */

import type * as glue from "#glue";
import { spaceOf, utf8, type Value } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import type { Keys } from "./keys.ts";
import { Packer } from "./packed.ts";
import { type RdbFile, readEach } from "./rdb.ts";

/** Finishing a loader frees it, so only a failure here has to. */
function filled(loader: glue.Loader, fill: () => void): glue.Loader {
  try {
    fill();
  } catch (thrown) {
    loader.free();
    throw thrown;
  }
  return loader;
}

export function fromKeys(
  values: Pairs<string | Uint8Array, Value>,
  keys: Keys,
  options?: object,
): glue.Activity {
  if (Symbol.asyncIterator in Object(values))
    check.refuse("type", "these values are async: collect them in an array first, with for await");
  const loader = core().Loader.start(keys, options, false);
  return filled(loader, () => addValues(loader, values)).finish();
}

export function addValues(loader: glue.Loader, values: Pairs<string | Uint8Array, Value>): void {
  const packer = new Packer((batch) => loader.add_packed(batch));
  check.eachPair(values, (key, value) => {
    // A batch holds only bytes, and would forget whose offsets they are.
    const isPacked = spaceOf(value) === undefined && packer.add(key, value);
    if (!isPacked) loader.add_raw(utf8(key), value);
  });
  packer.flush();
}

export function wantedKeys<K extends string | Uint8Array>(loader: glue.Loader, keys: K[]): K[] {
  const flags: number[] = [];
  const packer = new Packer((batch) => flags.push(...loader.wanted(batch)));
  for (const key of keys) {
    // No pattern is long enough to fit a key that is larger than a batch.
    if (!packer.add(key, null)) flags.push(0);
  }
  packer.flush();
  return keys.filter((_, at) => flags[at]);
}

/** A column's distinct texts, and each row's place among them. */
function coded<T>(column: Iterable<T>, toText: (item: T) => string): [string[], Uint32Array] {
  const distinct = new Map<string, number>();
  const indexes = Uint32Array.from(check.list(column), (item) => {
    const text = toText(item);
    if (!distinct.has(text)) distinct.set(text, distinct.size);
    return distinct.get(text) ?? 0;
  });
  return [[...distinct.keys()], indexes];
}

export function fromEvents(
  uids: Iterable<Uid>,
  dates: Iterable<Day>,
  options?: object,
): glue.Activity {
  return core().load_events(uidColumn(uids), ...coded(dates, check.day), options);
}

export function byEvent(
  uids: Iterable<Uid>,
  dates: Iterable<Day>,
  events: Iterable<string>,
  options?: object,
): [string, glue.Activity][] {
  return core().load_by_event(
    uidColumn(uids),
    ...coded(dates, check.day),
    ...coded(events, check.digits),
    options,
  );
}

function addFiles(loader: glue.Loader, files: RdbFile | RdbFile[]): void {
  readEach(files, (chunks) => loader.add_rdb(chunks));
}

export function fromRdb(files: RdbFile | RdbFile[], keys: Keys, options?: object): glue.Activity {
  const loader = core().Loader.start(keys, options, true);
  return filled(loader, () => addFiles(loader, files)).finish();
}

export function byEventOfRdb(
  files: RdbFile | RdbFile[],
  keys: Keys,
  options?: object,
): [string, glue.Activity][] {
  const loader = core().Loader.start(keys, options, true);
  return filled(loader, () => {
    loader.check_by_event();
    addFiles(loader, files);
  }).finish_by_event();
}
