// The calendar talks to its routes by itself. This draws the points, the shop and the board.

const UNAVAILABLE = "Check-ins are unavailable, as the store does not answer. Try again soon.";

const user = new URLSearchParams(location.search).get("user") || "ada";
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const query = new URLSearchParams({ user, zone });

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const calendar = /** @type {import("daybits/calendar").CalendarElement} */ (
  find("daybits-calendar")
);
const shopButtons = [...find("#account").querySelectorAll("button")];

/** An order keeps its id until it is answered, so pressing again after a failure buys only once. */
const openOrders = new Map();

/** @type {(path: string, init?: RequestInit) => Promise<any>} */
async function ask(path, init) {
  const reply = await fetch(`/api/${path}?${query}`, init).catch(() => null);
  if (!reply || reply.status >= 500) throw new Error(UNAVAILABLE);
  const body = await reply.json();
  if (body.error) throw new Error(body.error);
  return body;
}

/** @type {(name: string, ...children: (Node | string)[]) => HTMLElement} Text stays text. */
function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/** @param {{ rank: number, uid: string, value: number }} row */
function boardRow({ rank, uid, value }) {
  return element("tr", ...[rank, uid, value].map((cell) => element("td", `${cell}`)));
}

async function draw() {
  const { balance, prices, board } = await ask("account");
  /** @type {import("daybits").Status} */
  const { cards, freezes } = await ask("check-ins");
  find("#balance").textContent = balance;
  find("#cards").textContent = `${cards}`;
  find("#freezes").textContent = `${freezes}`;
  find("#board").replaceChildren(...board.map(boardRow));
  for (const button of shopButtons) {
    const price = prices[`${button.dataset.item}`];
    button.textContent = `Buy one for ${price}`;
    button.disabled = balance < price;
  }
  find("#account").hidden = false;
}

/** @param {() => Promise<unknown>} [action] Done first. */
async function show(action) {
  try {
    await action?.();
    await draw();
    find("#problem").textContent = "";
  } catch (error) {
    find("#problem").textContent = /** @type {Error} */ (error).message;
  }
}

/** @param {string | undefined} item */
async function buy(item) {
  const order = openOrders.get(item) ?? crypto.randomUUID();
  openOrders.set(item, order);
  await ask(`orders/${item}/${order}`, { method: "PUT" });
  openOrders.delete(item);
  await calendar.refresh();
}

for (const button of shopButtons) button.onclick = () => show(() => buy(button.dataset.item));
find("[name=user]").setAttribute("value", user);
calendar.addEventListener("status", () => show());
calendar.setAttribute("src", `/api/check-ins?${query}`);
show();
