/**
 * Builds the npm package into `dist/`: for each entry, its wasm and one bundle for each kind of host.
 * With DRAFT set, nothing is optimised and `calendar/plain` is left out, which is far quicker.
 */

import { rmSync } from "node:fs";
import {
  bundleEntry,
  bundleLanguages,
  bundlePlain,
  bundleReact,
  type Entry,
  tighten,
} from "./steps/bundle.mts";
import { declareTypes } from "./steps/declare.mts";
import { HOME } from "./steps/tools.mts";
import { translateToJavaScript } from "./steps/translate.mts";
import { compileCalendar, compileFull } from "./steps/wasm.mts";

const MAIN: Entry = { name: "daybits", source: "index", global: "daybits" };
const CALENDAR: Entry = { name: "calendar", source: "calendar/index", global: "daybitsCalendar" };

/** `tsconfig.json` looks here for the glue's types. */
const FULL_MODULE = `${HOME}/generated/daybits`;
const CALENDAR_MODULE = `${HOME}/generated/calendar`;

async function buildMain(): Promise<void> {
  await compileFull("wasm", FULL_MODULE);
  await bundleEntry(MAIN, FULL_MODULE);
}

async function buildCalendar(): Promise<void> {
  await compileCalendar(CALENDAR_MODULE);
  await bundleEntry(CALENDAR, CALENDAR_MODULE);
  await translateToJavaScript(CALENDAR_MODULE);
  await bundlePlain(CALENDAR, CALENDAR_MODULE);
  await tighten(CALENDAR);
}

/** One module serves both entries, since the full one has all that the calendar calls. */
async function buildDraft(): Promise<void> {
  await compileFull("wasm-draft", FULL_MODULE);
  await bundleEntry(MAIN, FULL_MODULE);
  await bundleEntry(CALENDAR, FULL_MODULE);
}

for (const folder of [`${HOME}/dist`, FULL_MODULE, CALENDAR_MODULE]) {
  rmSync(folder, { recursive: true, force: true });
}
if (process.env.DRAFT) {
  await buildDraft();
} else {
  // The main entry is mostly compiled on one core, which leaves another for the calendar.
  await Promise.all([buildMain(), buildCalendar()]);
}
await bundleReact();
await bundleLanguages();
await declareTypes();
