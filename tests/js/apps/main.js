// A React app that uses both entries, the element and react-activity-calendar.

import { Bitmap, SignIns } from "daybits";
import { activityRows, yearGrid } from "daybits/calendar";
import { createElement, useState } from "react";
import { ActivityCalendar } from "react-activity-calendar";
import { createRoot } from "react-dom/client";

const signIns = SignIns.fromMonths({
  "2026-04": Bitmap.fromHex("0000001c"),
  "2026-05": Bitmap.fromHex("c0"),
});

function App() {
  const [saved, save] = useState("");
  const oncheckin = ({ detail }) => detail.respondWith(Promise.resolve(detail.date).then(save));
  return [
    createElement("daybits-calendar", {
      key: 1,
      signIns,
      today: "2026-05-03",
      rewardEvery: 7,
      oncheckin,
    }),
    createElement(ActivityCalendar, {
      key: 2,
      data: activityRows(yearGrid(signIns, { today: "2026-05-03" })),
    }),
    saved && createElement("output", { key: 3 }, saved),
  ];
}

createRoot(document.body.appendChild(document.createElement("div"))).render(createElement(App));
