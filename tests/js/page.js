// The element's session and actions, with no DOM. The package does not export them, so they are
// taken from its one bundle that is not minified.

import { readFileSync } from "node:fs";

const read = (name) => readFileSync(new URL(import.meta.resolve(`daybits/calendar/${name}`)));
const source = Buffer.from(
  `${read("slim")}\nexport { Actions, Session, Wording, calendar, readSetting, toHtml };`,
);
const inner = await import(`data:text/javascript;base64,${source.toString("base64")}`);
await inner.init(read("core.wasm"));

export const { readSetting } = inner;

/** Lets all that is not waiting for a reply run. */
export const pause = () => new Promise(setImmediate);

/** The text of each `part` that a page would draw. */
export function textsOf({ view: { layout, standing } }, part) {
  const drawn = inner.calendar({ ...layout, words: new inner.Wording() }, { standing });
  const find = (node) =>
    node?.attributes?.some(([name, value]) => name === "part" && value === part)
      ? [inner.toHtml(node).replace(/<.*?>/g, "")]
      : (node?.children?.flatMap(find) ?? []);
  return find(drawn);
}

/** Does the controller's part. `view` is what would be drawn, and `rewards` what was announced. */
export function openCalendar(settings, listeners = {}) {
  const page = { settings, rewards: [], firstSaidTo: new Map() };
  let isDue = false;
  page.draw = () => {
    isDue = false;
    page.view = page.session.view(page.anchor ?? page.session.today);
    const { message, user } = page.session.state;
    if (message && !page.firstSaidTo.has(message)) page.firstSaidTo.set(message, user);
  };
  page.session = new inner.Session({
    settings,
    ask: (type, detail) => listeners[type] && Promise.resolve(listeners[type](detail)),
    tell(type, detail) {
      if (type === "reward") page.rewards.push(detail);
      return listeners[type]?.(detail) !== false;
    },
    redraw() {
      if (!isDue) queueMicrotask(page.draw);
      isDue = true;
    },
    wrote() {},
  });
  page.actions = new inner.Actions(page.session);
  page.draw();
  return page;
}
