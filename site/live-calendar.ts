import { CheckIns, checkInHandler, dateOf, MemoryStore } from "daybits";
import "daybits/calendar";
import type { CalendarElement, Settings } from "daybits/calendar";

// The page's clock starts on the 1st, so that every chest is within reach.
const now = new Date();
now.setUTCDate(1);
now.setUTCHours(12);
Date.now = () => now.getTime();

// The server's side, which here runs in the page.
const checkIns = new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}", {
  points: [5, 5, 10, 10, 15, 15, 50],
  monthTotals: { 3: 20, 7: 50, 14: 150 },
  starts: dateOf(now, "UTC"),
  makeupDays: 3,
  makeupKeys: "makeup:{uid}:{yyyyMM}",
});
const credits = new Map<string, number>();
const handle = checkInHandler(checkIns, {
  user: () => 1001,
  pay: (_, reward) => credits.set(reward.id, reward.points),
  claim: ["month_total"],
});

const calendar = document.querySelector("daybits-calendar") as CalendarElement;
calendar.fetch = (url, init) => handle(new Request(url, init));
calendar.src = "/api/check-ins";
calendar.addEventListener("status", () => {
  const balance = [...credits.values()].reduce((sum, points) => sum + points, 0);
  element("balance").textContent = String(balance);
});

element("next-day").addEventListener("click", () => {
  now.setUTCDate(now.getUTCDate() + 1);
  calendar.refresh();
});
element("view").addEventListener("change", ({ target }) => {
  calendar.view = (target as HTMLSelectElement).value as Settings["view"];
});

function element(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}
