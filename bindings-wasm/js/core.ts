/** The wasm module, once a loader has started it. */

import * as glue from "#glue";
import { refuse } from "./check.ts";

let started = false;

export function core(): typeof glue {
  return started ? glue : refuse("invalid", "await init(wasm) before using a slim entry");
}

export function start(module: BufferSource | WebAssembly.Module): void {
  glue.initSync({ module });
  started = true;
}

export async function startAsync(source: glue.InitInput): Promise<void> {
  await glue.default({ module_or_path: source });
  started = true;
}
