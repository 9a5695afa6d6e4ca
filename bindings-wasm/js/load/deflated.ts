/*! Includes tiny-inflate, MIT License, Copyright (c) Devon Govett */
import deflated from "#deflated";
import { start } from "../core.ts";

// To `import` CommonJS would bring the bundler's adapter into every page.
const inflate: typeof import("tiny-inflate").default = require("tiny-inflate");

/** Set by the build. */
declare const WASM_BYTES: number;

start(inflate(deflated, new Uint8Array(WASM_BYTES)));
