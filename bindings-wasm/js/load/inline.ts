/*! Includes tiny-inflate, MIT License, Copyright (c) Devon Govett */
import inflate from "tiny-inflate";
import deflated from "#deflated";
import { start } from "../core.ts";

/** Set by the build. */
declare const WASM_BYTES: number;

start(inflate(deflated, new Uint8Array(WASM_BYTES)));
