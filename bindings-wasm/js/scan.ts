/** An `Activity` from a scan with your own client. */

import { Activity, ownEach } from "./activity.ts";
import type { Value } from "./bytes.ts";
import { list, nameClass, type Pairs } from "./check.ts";
import { core } from "./core.ts";
import { attach, Handle, pointer, release, wrap } from "./handle.ts";
import type { Keys } from "./keys.ts";
import { addValues, wantedKeys } from "./loader.ts";
import type { LoadOptions } from "./options.ts";

/** Takes keys page by page, and keeps only what it needs of each. One that comes twice is no problem. */
export class Loader extends Handle {
  /** Starts a load of the keys of this pattern. */
  constructor(keys: Keys, options?: LoadOptions) {
    super();
    attach(this, core().Loader.start(keys, options, false));
  }

  /** The keys of a scan's page that are of the pattern and in the range, and so worth reading. */
  wanted<K extends string | Uint8Array>(page: Iterable<K>): K[] {
    return wantedKeys(pointer(this, core().Loader), list(page));
  }

  /** Adds keys with their values. After an error, some of them may be in. */
  add(values: Pairs<string | Uint8Array, Value>): void {
    addValues(pointer(this, core().Loader), values);
  }

  /** The activity, unless keys are missing. It disposes of the loader. */
  finish(): Activity {
    return wrap(Activity, release(this, core().Loader).finish());
  }

  /** As `finish`, for a pattern with `{event}`: an activity for each. */
  finishByEvent(): Record<string, Activity> {
    return ownEach(release(this, core().Loader).finish_by_event());
  }
}

nameClass(Loader, "Loader");
