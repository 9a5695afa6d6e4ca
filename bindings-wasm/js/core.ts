/** The wasm module, once a loader has started it. */

import startFrom from "#glue";
import { refuse } from "./check.ts";
import * as glue from "./load/exports.ts";

let started = false;
const waiting: (() => void)[] = [];

export function whenStarted(action: () => void): void {
  if (started) action();
  else waiting.push(action);
}

function markStarted(): void {
  started = true;
  for (const action of waiting.splice(0)) action();
}

export function core(): typeof glue {
  return started ? glue : refuse("invalid", "await init(wasm) before using a slim entry");
}

export function start(module: BufferSource | WebAssembly.Module): void {
  glue.initSync({ module });
  markStarted();
}

export async function startAsync(source: glue.InitInput): Promise<void> {
  await startFrom({ module_or_path: source });
  markStarted();
}
