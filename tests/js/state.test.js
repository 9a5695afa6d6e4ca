// The element's changes of state, with no DOM.

import assert from "node:assert/strict";
import { test } from "node:test";
import { SignIns } from "daybits/calendar";
import { build } from "esbuild";
import { root } from "./redis.js";

const path = import.meta.resolve("daybits/calendar");
const builtSignIns = {
  name: "built SignIns",
  setup: (bundler) =>
    bundler.onResolve({ filter: /signin\.ts$/ }, () => ({ path, external: true })),
};
const { outputFiles } = await build({
  entryPoints: [`${root}/bindings-wasm/js/calendar/state.ts`],
  ...{ bundle: true, format: "esm", write: false, plugins: [builtSignIns] },
});
const change = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const [yesterday, today] = ["2026-05-12", "2026-05-13"];
const status = (...dates) => ({
  today,
  signIns: SignIns.fromDates(dates),
  madeUp: SignIns.fromDates([]),
});

test("a month is requested once, until it fails and is retried", () => {
  const months = ["2026-03", "2026-04"];
  const loading = change.loadStarted(change.FRESH, ["2026-03"]);
  assert.deepEqual(change.toRequest(loading, months), ["2026-04"]);
  const failed = change.loadEnded(loading, ["2026-03"], "failed");
  assert.deepEqual(change.toRequest(failed, months), ["2026-04"]);
  assert.deepEqual(change.toRequest({ ...failed, failed: [] }, months), months);
  assert.deepEqual(change.loadEnded(failed, ["2026-03"], "asked").failed, []);
});

test("only an accepted make-up is marked as one", () => {
  const after = (outcome) => {
    const { signIns, madeUp, message } = change.withOutcome(
      change.FRESH,
      outcome,
      yesterday,
      today,
    );
    return [signIns?.dates(), madeUp?.dates(), message.label];
  };
  assert.deepEqual(after({ accepted: true }), [[yesterday], [yesterday], "madeUp"]);
  assert.deepEqual(after({ accepted: false, reason: "already_signed" }), [
    [yesterday],
    undefined,
    "alreadySigned",
  ]);
  assert.deepEqual(after({ accepted: false, reason: "new" }), [undefined, undefined, "failed"]);
});

test("a refresh replaces the days, and corrects a failure that got through", () => {
  const known = change.withStatus(change.FRESH, status(yesterday));
  const failed = change.checkInEnded(known, { label: "failed", kind: "failed", date: today });
  assert.equal(change.refreshed(failed, status()).message.label, "failed");
  const { signIns, message } = change.refreshed(failed, status(today));
  assert.deepEqual([signIns.dates(), message.label], [[today], "signed"]);
});
