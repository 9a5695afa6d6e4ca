import { startAsync } from "./core.ts";

type Wasm = string | URL | Response | BufferSource | WebAssembly.Module;

/** Starts a slim entry from its `.wasm` file: a URL, a response, bytes or a compiled module. */
export async function init(wasm: Wasm | Promise<Wasm>): Promise<void> {
  await startAsync(await wasm);
}
