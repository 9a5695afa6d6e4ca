// workerd forbids compiling bytes, and imports a compiled module instead.

import { start } from "../core.ts";
import wasm from "./core.wasm";

start(wasm);
