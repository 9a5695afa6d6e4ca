/** Takes out of the calendar's module what no page can ever see. Nothing is found by its name. */

import { readFileSync, writeFileSync } from "node:fs";
import binaryen from "binaryen";

/** Binaryen's own types misplace the first of these, and give the second a wrong parameter. */
const { Function: functions, getSideEffects } = binaryen as unknown as {
  Function: binaryen.Module["Function"];
  getSideEffects(expression: binaryen.ExpressionRef, module: binaryen.Module): number;
};

/** Rewrites `core.wasm`, and lists its imports' new names in `renamed.json`, for the bundler. */
export function shrink(folder: string): void {
  const module = binaryen.readBinary(readFileSync(`${folder}/core.wasm`));
  dropPanicMessages(module);
  writeFileSync(`${folder}/renamed.json`, JSON.stringify(shortenImports(module)));
  writeFileSync(`${folder}/core.wasm`, module.emitBinary());
  module.dispose();
}

/**
 * With nowhere to print, a panic only ever traps. So each function that can never return traps at
 * its start, and the optimiser drops all that prepared its message. Every check still runs, and a
 * refusal is a result, which does return.
 */
function dropPanicMessages(module: binaryen.Module): void {
  // It marks each block whose end cannot be reached.
  module.runPasses(["dce"]);
  for (const { name, body } of functionsOf(module)) {
    if (body && neverReturns(body, module)) {
      functions.setBody(module.getFunction(name), module.unreachable());
    }
  }
}

function neverReturns(body: binaryen.ExpressionRef, module: binaryen.Module): boolean {
  const reachesItsEnd = binaryen.getExpressionType(body) !== binaryen.unreachable;
  const leavesEarly = getSideEffects(body, module) & binaryen.SideEffects.Branches;
  return !reachesItsEnd && !leavesEarly;
}

/** Each import's name ends in a hash, which does not compress. Gives the new name for each old one. */
function shortenImports(module: binaryen.Module): Record<string, string> {
  const renamed: Record<string, string> = {};
  const imports = functionsOf(module).filter(({ body }) => !body);
  for (const [index, { name, module: source, base, params, results }] of imports.entries()) {
    const short = `$${index}`;
    renamed[String(base)] = short;
    module.removeFunction(name);
    module.addFunctionImport(name, String(source), short, params, results);
  }
  return renamed;
}

function functionsOf(module: binaryen.Module): binaryen.FunctionInfo[] {
  return Array.from({ length: module.getNumFunctions() }, (_, index) =>
    binaryen.getFunctionInfo(module.getFunctionByIndex(index)),
  );
}
