/** Builds the npm package into `dist/`: for each entry, its wasm and one bundle for each kind of host. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve } from "node:path";
import zopfli from "@gfx/zopfli";
import { type BuildOptions, build, type Plugin, transform } from "esbuild";

interface Entry {
  name: string;
  source: string;
  global: string;
  profile: string;
  features: string;
  optimise: string[];
}

const ENTRIES: Entry[] = [
  {
    name: "daybits",
    source: "index",
    global: "daybits",
    profile: "wasm",
    features: "full",
    optimise: ["-O3"],
  },
  {
    name: "calendar",
    source: "calendar/index",
    global: "daybitsCalendar",
    profile: "wasm-small",
    features: "",
    // Functions that stay apart repeat each other more, and so compress better.
    optimise: [
      "--one-caller-inline-max-function-size=10",
      "--flatten",
      "--rereloop",
      "-Oz",
      "-Oz",
      "--converge",
    ],
  },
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

async function compile({ name, profile, features, optimise }: Entry): Promise<void> {
  const flags = ["--no-default-features", `--features=${features}`, `--profile=${profile}`];
  // Panic messages would otherwise hold paths of the machine that built the package.
  const sources = JSON.stringify(
    `--remap-path-prefix=${process.env.CARGO_HOME ?? `${homedir()}/.cargo`}=`,
  );
  flags.push("--config", `target.wasm32-unknown-unknown.rustflags=[${sources}]`);
  run(
    "cargo",
    "build",
    "--locked",
    "-p",
    "daybits-wasm",
    "--target=wasm32-unknown-unknown",
    ...flags,
  );
  const compiled = `${target}/wasm32-unknown-unknown/${profile}/daybits_wasm.wasm`;
  const out = `${home}/generated/${name}`;
  if (modified(compiled) < modified(`${out}/core.deflated`)) return;
  run("cargo", "run", "--locked", "-q", "-p", "daybits-bindgen", compiled, out);
  const strip = ["--strip-debug", "--strip-producers", "--strip-target-features"];
  runTool(
    "binaryen/bin/wasm-opt",
    ...optimise,
    ...strip,
    `${out}/core_bg.wasm`,
    "-o",
    `${out}/core.wasm`,
  );
  const deflated = await zopfli.deflateAsync(readFileSync(`${out}/core.wasm`), {
    numiterations: 15,
  });
  writeFileSync(`${out}/core.deflated`, deflated);
}

function resolver(folder: string): Plugin {
  return {
    name: "daybits",
    setup(bundler) {
      bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
        const { code } = await transform(readFileSync(path), { loader: "css", minify: true });
        return { contents: code.trim(), loader: "text" };
      });
      bundler.onResolve({ filter: /^#glue$/ }, () => ({ path: `${folder}/core.js` }));
      bundler.onResolve({ filter: /^#js\// }, ({ path }) => ({ path: `${home}/${path.slice(1)}` }));
      bundler.onResolve({ filter: /^#deflated$/ }, () => ({ path: `${folder}/core.deflated` }));
    },
  };
}

async function bundle({ name, source, global }: Entry): Promise<void> {
  const generated = `${home}/generated/${name}`;
  const out = `${home}/dist/${name}`;
  const write = (file: string, start: string, options: BuildOptions) =>
    build({
      stdin: { contents: `${start}; export * from "./${source}.ts";`, resolveDir: `${home}/js` },
      outfile: `${out}/${file}`,
      bundle: true,
      target: "es2022",
      loader: { ".deflated": "binary" },
      external: ["./core.wasm"],
      define: { WASM_BYTES: `${statSync(`${generated}/core.wasm`).size}` },
      plugins: [resolver(generated)],
      ...options,
    });
  mkdirSync(out, { recursive: true });
  copyFileSync(`${generated}/core.wasm`, `${out}/core.wasm`);
  const inline = 'import "./load/inline.ts"';
  const slim = 'export { init } from "./init.ts"';
  await write("node.cjs", 'import "./load/node.ts"', { platform: "node" });
  await write("browser.js", inline, { format: "esm", minify: true });
  await write("workerd.js", 'import "./load/workerd.ts"', { format: "esm" });
  await write("global.js", inline, { format: "iife", globalName: global, minify: true });
  await write("slim.js", slim, { format: "esm" });
  await write("slim.cjs", slim, { format: "cjs" });
  // Node's two module systems share one instance, and so one set of classes.
  const names = Object.keys(createRequire(`${out}/`)("./node.cjs"));
  writeFileSync(
    `${out}/node.js`,
    `import all from "./node.cjs";\nexport const { ${names} } = all;\n`,
  );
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
  for (const internal of ["core.d.ts", "loader.d.ts", "load"])
    rmSync(`${home}/dist/types/${internal}`, { recursive: true });
}

rmSync(`${home}/dist`, { recursive: true, force: true });
for (const entry of ENTRIES) {
  await compile(entry);
  await bundle(entry);
}
declare();
