import { start } from "../core.ts";

// The build puts `translated.ts` in the place of WebAssembly, and that needs no bytes.
start(new Uint8Array());
