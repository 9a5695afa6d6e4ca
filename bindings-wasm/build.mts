/** Builds the npm package into `dist/`: for each entry, its wasm and one bundle for each kind of host. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";

interface Entry {
  name: string;
  source: string;
  global: string;
  profile: string;
  features: string;
  optimise: string;
}

const ENTRIES: Entry[] = [
  { name: "daybits", source: "index", global: "daybits", profile: "wasm", features: "full", optimise: "-O3" },
];

const home = resolve("bindings-wasm");
const target = resolve(process.env.CARGO_TARGET_DIR ?? "target");

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: ["ignore", process.stderr, "inherit"] });
}

function runTool(path: string, ...args: string[]): void {
  run(process.execPath, resolve("node_modules", path), ...args);
}

function modified(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function compile({ name, profile, features, optimise }: Entry): void {
  const flags = ["--no-default-features", `--features=${features}`, `--profile=${profile}`];
  run("cargo", "build", "--locked", "-p", "daybits-wasm", "--target=wasm32-unknown-unknown", ...flags);
  const [compiled, out] = [`${target}/wasm32-unknown-unknown/${profile}/daybits_wasm.wasm`, `${home}/generated/${name}`];
  if (modified(compiled) < modified(`${out}/core.wasm`)) return;
  run("cargo", "run", "--locked", "-q", "-p", "daybits-bindgen", compiled, out);
  const strip = ["--strip-debug", "--strip-producers"];
  runTool("binaryen/bin/wasm-opt", optimise, ...strip, `${out}/core_bg.wasm`, "-o", `${out}/core.wasm`);
}

function resolver(folder: string): Plugin {
  return {
    name: "daybits",
    setup(bundler) {
      bundler.onResolve({ filter: /^#glue$/ }, () => ({ path: `${folder}/core.js` }));
      // workerd forbids compiling bytes, and imports a compiled module instead.
      bundler.onResolve({ filter: /^#wasm$/ }, () =>
        bundler.initialOptions.outfile?.endsWith("workerd.js")
          ? { path: "./core.wasm", external: true }
          : { path: `${folder}/core.wasm` },
      );
    },
  };
}

async function bundle({ name, source, global }: Entry): Promise<void> {
  const [generated, out] = [`${home}/generated/${name}`, `${home}/dist/${name}`];
  const write = (file: string, start: string, options: BuildOptions) =>
    build({
      stdin: { contents: `${start}; export * from "./${source}.ts";`, resolveDir: `${home}/js` },
      outfile: `${out}/${file}`,
      bundle: true,
      target: "es2022",
      loader: { ".wasm": "binary" },
      plugins: [resolver(generated)],
      ...options,
    });
  mkdirSync(out, { recursive: true });
  copyFileSync(`${generated}/core.wasm`, `${out}/core.wasm`);
  const [imported, slim] = ['import "./load/imported.ts"', 'export { init } from "./init.ts"'];
  await write("node.cjs", 'import "./load/node.ts"', { platform: "node" });
  await write("browser.js", imported, { format: "esm", minify: true });
  await write("workerd.js", imported, { format: "esm" });
  await write("global.js", imported, { format: "iife", globalName: global, minify: true });
  await write("slim.js", slim, { format: "esm" });
  await write("slim.cjs", slim, { format: "cjs" });
  // Node's two module systems share one instance, and so one set of classes.
  const names = Object.keys(createRequire(`${out}/`)("./node.cjs"));
  writeFileSync(`${out}/node.js`, `import all from "./node.cjs";\nexport const { ${names} } = all;\n`);
  const types = `export * from "../types/${source}.js";\n`;
  for (const extension of ["d.ts", "d.cts"]) {
    writeFileSync(`${out}/index.${extension}`, types);
    writeFileSync(`${out}/slim.${extension}`, `${types}export { init } from "../types/init.js";\n`);
  }
}

function declare(): void {
  runTool("typescript/bin/tsc", "-p", home);
  // Both module systems can import CommonJS declarations, so one set serves them.
  writeFileSync(`${home}/dist/types/package.json`, '{ "type": "commonjs" }\n');
  for (const internal of ["core.d.ts", "load"]) rmSync(`${home}/dist/types/${internal}`, { recursive: true });
}

rmSync(`${home}/dist`, { recursive: true, force: true });
for (const entry of ENTRIES) {
  compile(entry);
  await bundle(entry);
}
declare();
