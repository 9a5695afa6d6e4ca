const { Bitmap, SignIns } = require("daybits");
const { act, createElement } = require("react");
const { createRoot } = require("react-dom/client");
const { Calendar } = require("daybits/react");

globalThis.IS_REACT_ACT_ENVIRONMENT = true;

test("a check-in, with no shim", async () => {
  const signIns = SignIns.fromMonths({ "2026-04": null, "2026-05": Bitmap.fromHex("c0") });
  const onCheckIn = ({ detail }) => detail.respondWith(Promise.resolve());
  const root = createRoot(document.body.appendChild(document.createElement("div")));
  await act(async () =>
    root.render(createElement(Calendar, { signIns, today: "2026-05-03", onCheckIn })),
  );
  const { shadowRoot } = document.querySelector("daybits-calendar");
  shadowRoot.querySelector("[part=check-in]").click();
  await new Promise((resolve) => setTimeout(resolve));
  expect(shadowRoot.querySelector("[part=streak]").textContent).toBe("3 day streak");
  expect(() => SignIns.fromDates(["五月"])).toThrow(/五月/);
});
