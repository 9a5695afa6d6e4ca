// The wasm is inside the script, so a bundler has no file to lose.

import base64 from "#wasm";
import { start } from "../core.ts";

start(Buffer.from(base64, "base64"));
