/** As much of `WebAssembly` as the glue uses, over the core compiled to JavaScript. */

import instantiate, { constants } from "#translated";

export const WebAssembly = {
  Module: class {},
  Instance: class {
    readonly exports: object;

    constructor(_module: unknown, imports: object) {
      const exports = instantiate(imports);
      const bytes = Array.from(constants.bytes, (letter) => letter.charCodeAt(0));
      new Uint8Array(exports.memory.buffer).set(bytes, constants.address);
      this.exports = exports;
    }
  },
};
