// Writes and reads a monthly key for each of so many users, for benches/python/many_keys.py.

import { Activity } from "daybits";

const KEYS = "sign:{uid}:{yyyyMM}";
const day = "2026-04-30";
const activity = Activity.fromDays({ [day]: Buffer.alloc(Number(process.argv[2]) / 8, 0xff) });

const start = performance.now();
const values = activity.toKeys(KEYS);
const written = performance.now();
const users = Activity.fromKeys(values, KEYS, { start: day, end: day }).countAny(day, day);
const seconds = [written - start, performance.now() - written].map((time) => time / 1000);
console.log(users, ...seconds, process.resourceUsage().maxRSS);
