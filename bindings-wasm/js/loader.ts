/** The ways into an `Activity`. */

import type * as glue from "#glue";
import { type Value, view } from "./bytes.ts";
import type { Day, Pairs, Uid } from "./check.ts";
import * as check from "./check.ts";
import { uidColumn } from "./columns.ts";
import { core } from "./core.ts";
import { briefly, pointer } from "./handle.ts";
import { type Keys, keyPattern } from "./keys.ts";
import type { LoadOptions } from "./options.ts";
import { Chunks, type RdbFile } from "./rdb.ts";

function load(
  settings: LoadOptions | undefined,
  make: (request: glue.Request) => glue.Activity,
): glue.Activity {
  const {
    start,
    end,
    missing,
    stray,
    ids,
    shift = 0,
    maxOffset,
    ...rest
  } = check.options(settings);
  check.noMore(rest);
  const map = () => check.optional(ids, (given) => pointer(given, core().IdMap));
  const request = core().Request.read(
    check.optional(start, check.day),
    check.optional(end, check.day),
    check.word(missing),
    check.word(stray),
    check.int("shift", shift, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    check.optional(maxOffset, (limit) => check.int("maxOffset", limit)),
  );
  return briefly(request, () => {
    check.optional(map(), (given) => request.use_ids(given));
    const activity = make(request);
    check.optional(map(), (given) => request.share_ids(activity, given));
    return activity;
  });
}

function loadWith(
  keys: Keys,
  options: LoadOptions | undefined,
  fill: (loader: glue.Loader) => void,
): glue.Activity {
  return load(options, (request) => {
    const loader = request.loader(keyPattern(keys));
    try {
      fill(loader);
    } catch (thrown) {
      loader.free();
      throw thrown;
    }
    return loader.finish();
  });
}

function bytesOrNull(value: Value): Uint8Array | null {
  return value === null ? null : view(value);
}

export function fromDays(days: Pairs<Day, Value>, options?: LoadOptions): glue.Activity {
  const entries = check.pairs(days);
  const dates = entries.map(([date]) => check.day(date));
  const values = entries.map(([, value]) => bytesOrNull(value));
  return load(options, (request) => request.load_days(dates, values));
}

export function fromKeys(
  values: Pairs<string | Uint8Array, Value>,
  keys: Keys,
  options?: LoadOptions,
): glue.Activity {
  return loadWith(keys, options, (loader) => {
    for (const [key, value] of check.pairs(values)) {
      if (typeof key === "string") loader.add(key, bytesOrNull(value));
      else loader.add_raw(view(key ?? undefined), bytesOrNull(value));
    }
  });
}

export function fromEvents(
  uids: Iterable<Uid>,
  dates: Iterable<Day>,
  options?: LoadOptions,
): glue.Activity {
  const distinct = new Map<string, number>();
  const indexes = Uint32Array.from(check.list(dates), (given) => {
    const date = check.day(given);
    if (!distinct.has(date)) distinct.set(date, distinct.size);
    return distinct.get(date) ?? 0;
  });
  return load(options, (request) =>
    request.load_events(uidColumn(uids), [...distinct.keys()], indexes),
  );
}

export function fromRdb(
  files: RdbFile | RdbFile[],
  keys: Keys,
  settings: LoadOptions & { db?: number } = {},
): glue.Activity {
  const { db = 0, ...options } = check.options(settings);
  return loadWith(keys, options, (loader) => {
    for (const file of Array.isArray(files) ? files : [files]) {
      const chunks = new Chunks(file);
      try {
        chunks.during(() => loader.add_rdb(chunks, check.int("db", db)));
      } finally {
        chunks.close();
      }
    }
  });
}
