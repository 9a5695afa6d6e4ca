/*! Includes fflate, MIT License, Copyright (c) Arjun Barrett */
import { inflateSync } from "fflate";
import deflated from "#deflated";
import { start } from "../core.ts";

start(inflateSync(deflated));
