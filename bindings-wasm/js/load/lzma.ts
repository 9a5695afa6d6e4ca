/*! Includes js-lzma, MIT License, Copyright (c) 2011 Juan Mellado */
import compressed from "#lzma";
import { start } from "../core.ts";

// To `import` CommonJS would bring the bundler's adapter into every page.
const lzma: typeof import("js-lzma") = require("js-lzma");

/** Set by the build. */
declare const WASM_BYTES: number;

const wasm = new Uint8Array(WASM_BYTES);
let read = 0;
let written = 0;

lzma.decompressFile(
  { readByte: () => compressed[read++] },
  {
    writeByte(byte) {
      wasm[written++] = byte;
    },
  },
);
start(wasm);
