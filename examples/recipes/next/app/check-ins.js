import { CheckIns, MemoryStore } from "daybits";

// Next bundles each route apart, so the demo's store is shared through a global.
const shared = /** @type {{ checkIns?: CheckIns }} */ (globalThis);
shared.checkIns ??= new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}", { milestones: [1] });
export const { checkIns } = shared;

/** Ask your own session here, and give null if nobody is signed in. */
export async function signedInUser() {
  return 7;
}
