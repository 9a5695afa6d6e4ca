import wasm from "#wasm";
import { start } from "../core.ts";

start(wasm);
