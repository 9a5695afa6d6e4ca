// Runs in the browser: it checks in, opens the year, and posts what it saw.

const calendar = document.querySelector("daybits-calendar");
const find = (selector) => calendar.shadowRoot?.querySelector(selector);

async function until(selector, text) {
  while (!find(selector)?.textContent.includes(text)) await new Promise((go) => setTimeout(go, 20));
}

async function use() {
  await until("[part=streak]", "0 day");
  find("[part=check-in]").click();
  await until("[part~=earned]", "1-day reward");
  const signed = getComputedStyle(find("td[data-state=signed] span"));
  const seen = { light: signed.backgroundColor, isRound: signed.width === signed.height };
  calendar.theme = "dark";
  find("[part=year]").click();
  await until("[data-shape=heatmap] [part=total]", "1");
  const dark = getComputedStyle(find(".daybits")).backgroundColor;
  return { ...seen, dark, streak: find("[part=streak]").textContent };
}

const report = (seen) => fetch("/report", { method: "POST", body: JSON.stringify(seen) });
addEventListener("error", ({ message }) => report(message));
setTimeout(() => report(`stuck at: ${calendar.shadowRoot?.textContent.slice(-400)}`), 20_000);
use().then(report, (error) => report(`${error}`));
