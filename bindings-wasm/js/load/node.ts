import { readFileSync } from "node:fs";
import { join } from "node:path";
import { start } from "../core.ts";

start(readFileSync(join(__dirname, "core.wasm")));
