import { CheckIns, MemoryStore } from "daybits";

// Next bundles each route apart, so the demo's store is shared through a global.
globalThis.checkIns ??= new CheckIns(new MemoryStore(), "sign:{uid}:{yyyyMM}", { milestones: [1] });
export const { checkIns } = globalThis;
