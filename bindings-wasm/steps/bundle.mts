/** Bundles the TypeScript with a compiled module, once for each kind of host. */

import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { bundle as bundleCss } from "lightningcss";
import { minify } from "terser";
import { HOME } from "./tools.mts";

export interface Entry {
  /** Its folder in `dist/`. */
  name: string;
  /** Its file in `js/`, with no extension. */
  source: string;
  /** The variable that a script tag defines. */
  global: string;
}

/** The oldest browsers that the calendar runs in. Lightning CSS takes a version as 0xMMmm00. */
const BROWSERS = ["chrome99", "firefox99", "safari15.4"];
const CSS_TARGETS = { chrome: 99 << 16, firefox: 99 << 16, safari: (15 << 16) | (4 << 8) };

const OWN_TEXT_CODECS = `${HOME}/js/load/text.ts`;

/** `generated` is the folder of the compiled module. */
export async function bundleEntry(entry: Entry, generated: string): Promise<void> {
  const write = bundleWriter(entry, generated, "core.js");
  // A module comes with one compressed copy, and each format has its loader.
  const format = existsSync(`${generated}/core.lzma`) ? "lzma" : "deflated";
  const inline = `import "./load/${format}.ts"`;
  const slim = 'export { init } from "./init.ts"';
  await write("node.cjs", 'import "./load/node.ts"', { platform: "node" });
  await write("browser.js", inline, { format: "esm", minify: true });
  await write("browser.cjs", inline, { format: "cjs", minify: true, inject: [OWN_TEXT_CODECS] });
  await write("workerd.js", 'import "./load/workerd.ts"', { format: "esm" });
  await write("global.js", inline, { format: "iife", globalName: entry.global, minify: true });
  await write("slim.js", slim, { format: "esm" });
  await write("slim.cjs", slim, { format: "cjs" });

  const out = `${HOME}/dist/${entry.name}`;
  copyFileSync(`${generated}/core.wasm`, `${out}/core.wasm`);
  writeNodeModule(out);
  const types = `export * from "../types/${entry.source}.js";\n`;
  for (const extension of ["d.ts", "d.cts"]) {
    writeFileSync(`${out}/index.${extension}`, types);
    writeFileSync(`${out}/slim.${extension}`, `${types}export { init } from "../types/init.js";\n`);
  }
}

/** The bundles for hosts with no WebAssembly, from a module that has been translated. */
export async function bundlePlain(entry: Entry, generated: string): Promise<void> {
  const write = bundleWriter(entry, generated, "translated-glue.js");
  const start = 'import "./load/plain.ts"';
  const plain = { minify: true, inject: [OWN_TEXT_CODECS, `${HOME}/js/load/translated.ts`] };
  await write("plain.js", start, { ...plain, format: "esm" });
  await write("plain.cjs", start, { ...plain, format: "cjs" });
  await write("plain.global.js", start, { ...plain, format: "iife", globalName: entry.global });
}

/** Terser saves a further half kilobyte on the modules that pages download. */
export async function tighten(entry: Entry): Promise<void> {
  for (const file of ["browser.js", "plain.js"]) {
    const path = `${HOME}/dist/${entry.name}/${file}`;
    const options = {
      module: true,
      ecma: 2020 as const,
      compress: { passes: 2, sequences: false },
    };
    const { code = "" } = await minify(readFileSync(path, "utf8"), options);
    writeFileSync(path, code);
  }
}

/** It imports `daybits/calendar`, so that a page loads one copy of that. */
export async function bundleReact(): Promise<void> {
  const out = `${HOME}/dist/react`;
  const options = { entryPoints: [`${HOME}/js/react.ts`], target: BROWSERS };
  await build({ ...options, format: "esm", outfile: `${out}/index.js` });
  await build({ ...options, format: "cjs", outfile: `${out}/index.cjs` });
  for (const extension of ["d.ts", "d.cts"]) {
    writeFileSync(`${out}/index.${extension}`, 'export * from "../types/react.js";\n');
  }
}

/** Each translation is only its labels. A script tag adds them to `daybitsLabels`. */
export async function bundleLanguages(): Promise<void> {
  const resolveDir = `${HOME}/js/calendar/languages`;
  for (const file of readdirSync(resolveDir)) {
    const language = basename(file, ".ts");
    const out = `${HOME}/dist/languages/${language}`;
    const write = (extension: string, contents: string, options: BuildOptions) =>
      build({
        stdin: { contents, resolveDir },
        outfile: `${out}.${extension}`,
        bundle: true,
        target: BROWSERS,
        ...options,
      });
    const load = `import labels from "./${file}";`;
    const share = `globalThis.daybitsLabels = { ...globalThis.daybitsLabels, ${language}: labels }`;
    await write("js", `${load} export default labels`, { format: "esm" });
    await write("cjs", `module.exports = require("./${file}").default`, { format: "cjs" });
    await write("global.js", `${load} ${share}`, { format: "iife" });

    const types = `import type { Translation } from "../types/calendar/labels.js";\ndeclare const labels: Translation;\n`;
    writeFileSync(`${out}.d.ts`, `${types}export default labels;\n`);
    writeFileSync(`${out}.d.cts`, `${types}export = labels;\n`);
  }
}

/** Gives a function that writes one bundle, in which the statement `start` loads the module. */
function bundleWriter(entry: Entry, generated: string, glue: string) {
  // If the glue missed one of the imports' new names, `writeNodeModule` could not load the bundle.
  const renamed = JSON.parse(readFileSync(`${generated}/renamed.json`, "utf8"));
  return (file: string, start: string, options: BuildOptions) =>
    build({
      // The wasm goes last, where gzip can code it apart from the script.
      stdin: {
        contents: `export * from "./${entry.source}.ts"; ${start}`,
        resolveDir: `${HOME}/js`,
      },
      outfile: `${HOME}/dist/${entry.name}/${file}`,
      bundle: true,
      target: BROWSERS,
      loader: { ".deflated": "binary", ".lzma": "binary", ".wasm": "base64" },
      external: ["./core.wasm"],
      define: { WASM_BYTES: `${statSync(`${generated}/core.wasm`).size}` },
      plugins: [resolver(generated, glue)],
      mangleProps: new RegExp(`^(${Object.keys(renamed).join("|")})$`),
      mangleCache: renamed,
      ...options,
    });
}

function resolver(folder: string, glue: string): Plugin {
  return {
    name: "daybits",
    setup(bundler) {
      bundler.onLoad({ filter: /\.css$/ }, ({ path }) => {
        const { code } = bundleCss({ filename: path, minify: true, targets: CSS_TARGETS });
        return { contents: code, loader: "text" };
      });
      bundler.onResolve({ filter: /^#glue$/ }, () => ({ path: `${folder}/${glue}` }));
      bundler.onResolve({ filter: /^#js\// }, ({ path }) => ({ path: `${HOME}/${path.slice(1)}` }));
      bundler.onResolve({ filter: /^#deflated$/ }, () => ({ path: `${folder}/core.deflated` }));
      bundler.onResolve({ filter: /^#lzma$/ }, () => ({ path: `${folder}/core.lzma` }));
      bundler.onResolve({ filter: /^#wasm$/ }, () => ({ path: `${folder}/core.wasm` }));
      bundler.onResolve({ filter: /^#translated$/ }, () => ({ path: `${folder}/translated.js` }));
    },
  };
}

/** Node's two module systems share one instance, and so one set of classes. */
function writeNodeModule(out: string): void {
  const names = Object.keys(createRequire(`${out}/`)("./node.cjs"));
  writeFileSync(
    `${out}/node.js`,
    `import all from "./node.cjs";\nexport const { ${names} } = all;\n`,
  );
}
