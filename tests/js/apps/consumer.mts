// What a strict TypeScript user writes. It is checked as ESM, and again as CommonJS.

import { Bitmap, SignIns } from "daybits";
import { renderMonth } from "daybits/calendar";
import de from "daybits/calendar/de";
import { renderCalendar } from "daybits/calendar/plain";
import { Calendar } from "daybits/react";
import { init } from "daybits/slim";

const days = SignIns.fromMonths({ "2026-05": new Bitmap(new Uint8Array(1)) });
export const html: string = renderMonth(days, { today: "2026-05-13", locale: "zh-CN" });
export const strip: string = renderCalendar(days, { today: "2026-05-13", view: "strip" });
export const element = () => Calendar({ src: "/api", onReward: ({ detail }) => detail.id });
export const started: Promise<void> = init("core.wasm");
document
  .querySelector("daybits-calendar")
  ?.addEventListener("checkin", ({ detail }) => detail.respondWith(fetch(detail.date)));
// @ts-expect-error text is not bytes
new Bitmap("e0");
export const german: string = renderMonth(days, {
  today: "2026-05-13",
  labels: { ...de, total: ({ n }) => n.toFixed(), day: { one: "Tag", other: "{n}" } },
});
