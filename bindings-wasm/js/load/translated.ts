/** As much of `WebAssembly` as the glue uses, over the core compiled to JavaScript. */

import instantiate from "#translated";

export const WebAssembly = {
  Module: class {},
  Instance: class {
    readonly exports: object;

    constructor(_module: unknown, imports: object) {
      this.exports = instantiate(imports);
    }
  },
};
