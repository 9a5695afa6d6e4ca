// Raw Redis bytes in, days and a streak out.

import { SignIns } from "daybits";

// What GET returns for each key.
const values = {
  "sign:1001:202604": Buffer.from([0x80, 0x00, 0x00, 0x1c]),
  "sign:1001:202605": Buffer.from([0xc0]),
};
const days = SignIns.fromKeys(values, "sign:{uid}:{yyyyMM}");
const streak = days.streak("2026-05-02");

console.log("JavaScript\n  signed:", ...days.dates());
console.log(`  streak: ${streak.length} days, since ${streak.start}`);
