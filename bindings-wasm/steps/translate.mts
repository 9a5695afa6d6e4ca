/** Makes what `calendar/plain` needs: the wasm as JavaScript, and glue that suits it. */

import { equal } from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { runTool } from "./tools.mts";
import { CALENDAR_STACK_BYTES, wasmOpt } from "./wasm.mts";

/**
 * The glue keeps views of the memory, and knows that the memory has grown when their buffer is
 * detached. Only real wasm detaches it, so here each view's buffer is compared with the current one.
 */
const STALE_VIEW_CHECKS = [
  {
    original: "cachedUint8ArrayMemory0.byteLength === 0",
    replacement: "cachedUint8ArrayMemory0.buffer !== wasm.memory.buffer",
  },
  {
    original:
      "cachedDataViewMemory0.buffer.detached === true || (cachedDataViewMemory0.buffer.detached === undefined && cachedDataViewMemory0.buffer !== wasm.memory.buffer)",
    replacement: "cachedDataViewMemory0.buffer !== wasm.memory.buffer",
  },
];

/** Adds `translated.js` and `translated-glue.js` to the folder of a compiled module. */
export async function translateToJavaScript(folder: string): Promise<void> {
  const [wasm, script] = [`${folder}/code.wasm`, `${folder}/translated.js`];
  // wasm2js would write the constants in base64, in which gzip finds little to save.
  await wasmOpt(`${folder}/core.wasm`, wasm, [
    `--separate-data-segments=${folder}/constants.bin`,
    `--pass-arg=separate-data-segments-global-base@${CALENDAR_STACK_BYTES}`,
  ]);
  const bytes = readFileSync(`${folder}/constants.bin`, "latin1");
  const constants = JSON.stringify({ address: CALENDAR_STACK_BYTES, bytes });
  await runTool("binaryen/bin/wasm2js", wasm, "--emscripten", "-O", "-o", script);
  // The bundler refuses this if the script has no such function.
  appendFileSync(script, "\nexport { instantiate as default };\n");
  appendFileSync(script, `export const constants = ${constants};\n`);
  const glue = readFileSync(`${folder}/core.js`, "utf8");
  writeFileSync(`${folder}/translated-glue.js`, replaceStaleViewChecks(glue));
}

/** It stops the build unless each check is there exactly once, and the glue has no other view. */
function replaceStaleViewChecks(glue: string): string {
  const count = (text: string) => glue.split(text).length - 1;
  const advice = "wasm-bindgen's glue has changed: update STALE_VIEW_CHECKS to match it";
  equal(count("(wasm.memory.buffer"), STALE_VIEW_CHECKS.length, advice);
  let replaced = glue;
  for (const { original, replacement } of STALE_VIEW_CHECKS) {
    equal(count(original), 1, advice);
    replaced = replaced.replace(original, replacement);
  }
  return replaced;
}
