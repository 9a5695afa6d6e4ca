/** Builds the npm package into `dist/`: for each entry, its wasm and one bundle for each kind of host. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { resolve } from "node:path";
import zopfli from "@gfx/zopfli";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { bundle as bundleCss } from "lightningcss";

interface Entry {
  name: string;
  source: string;
  global: string;
  profile: string;
  features: string;
  /** Whether it keeps to WebAssembly 1.0, so that it can also be compiled to JavaScript. */
  isPortable: boolean;
  optimise: string[];
}

const ENTRIES: Entry[] = [
  {
    name: "daybits",
    source: "index",
    global: "daybits",
    profile: "wasm",
    features: "full",
    isPortable: false,
    optimise: ["-O3"],
  },
  {
    name: "calendar",
    source: "calendar/index",
    global: "daybitsCalendar",
    profile: "wasm-small",
    features: "",
    isPortable: true,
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

/** The oldest browsers that the calendar runs in. Lightning CSS takes a version as 0xMMmm00. */
const BROWSERS = ["chrome99", "firefox99", "safari15.4"];
const CSS_TARGETS = { chrome: 99 << 16, firefox: 99 << 16, safari: (15 << 16) | (4 << 8) };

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

function wasmOpt(input: string, output: string, ...passes: string[]): void {
  runTool("binaryen/bin/wasm-opt", input, "-o", output, ...passes);
}

/** Gives the path of the wasm. */
function cargoBuild({ profile, features, isPortable }: Entry): string {
  const rustflags = [
    // wasm has no run-time feature detection, so SIMD is fixed when it is compiled.
    isPortable ? "-Ctarget-cpu=mvp" : "-Ctarget-feature=+simd128",
    // Panic messages would otherwise hold paths of the machine that built the package.
    `--remap-path-prefix=${process.env.CARGO_HOME ?? `${homedir()}/.cargo`}=`,
  ];
  run(
    "cargo",
    ...["build", "--locked", "-p", "daybits-wasm", "--target=wasm32-unknown-unknown"],
    ...["--no-default-features", `--features=${features}`, `--profile=${profile}`],
    ...["--config", `target.wasm32-unknown-unknown.rustflags=${JSON.stringify(rustflags)}`],
  );
  return `${target}/wasm32-unknown-unknown/${profile}/daybits_wasm.wasm`;
}

async function compile(entry: Entry): Promise<void> {
  let compiled = cargoBuild(entry);
  const out = `${home}/generated/${entry.name}`;
  if (modified(compiled) < modified(`${out}/core.deflated`)) return;
  mkdirSync(out, { recursive: true });
  if (entry.isPortable) {
    // The standard library comes built with later features. With no list of them left,
    // wasm-bindgen uses no externref either.
    const lowering = [
      "--llvm-memory-copy-fill-lowering",
      "--llvm-nontrapping-fptoint-lowering",
      "--signext-lowering",
    ];
    wasmOpt(compiled, `${out}/lowered.wasm`, ...lowering, "--strip-target-features");
    compiled = `${out}/lowered.wasm`;
  }
  run("cargo", "run", "--locked", "-q", "-p", "daybits-bindgen", compiled, out);
  const strip = ["--strip-debug", "--strip-producers", "--strip-target-features"];
  wasmOpt(`${out}/core_bg.wasm`, `${out}/core.wasm`, ...entry.optimise, ...strip);
  if (entry.isPortable) compileToJavaScript(out);
  const deflated = await zopfli.deflateAsync(readFileSync(`${out}/core.wasm`), {
    numiterations: 15,
  });
  writeFileSync(`${out}/core.deflated`, deflated);
}

function compileToJavaScript(folder: string): void {
  const script = `${folder}/translated.js`;
  runTool("binaryen/bin/wasm2js", `${folder}/core.wasm`, "--emscripten", "-Oz", "-o", script);
  writeFileSync(script, `export default ${readFileSync(script)}`);
}

function resolver(folder: string): Plugin {
  return {
    name: "daybits",
    setup(bundler) {
      bundler.onLoad({ filter: /\.css$/ }, ({ path }) => {
        const { code } = bundleCss({ filename: path, minify: true, targets: CSS_TARGETS });
        return { contents: code, loader: "text" };
      });
      bundler.onResolve({ filter: /^#glue$/ }, () => ({ path: `${folder}/core.js` }));
      bundler.onResolve({ filter: /^#js\// }, ({ path }) => ({ path: `${home}/${path.slice(1)}` }));
      bundler.onResolve({ filter: /^#deflated$/ }, () => ({ path: `${folder}/core.deflated` }));
      bundler.onResolve({ filter: /^#wasm$/ }, () => ({ path: `${folder}/core.wasm` }));
      bundler.onResolve({ filter: /^#translated$/ }, () => ({ path: `${folder}/translated.js` }));
    },
  };
}

async function bundle({ name, source, global, isPortable }: Entry): Promise<void> {
  const generated = `${home}/generated/${name}`;
  const out = `${home}/dist/${name}`;
  const write = (file: string, start: string, options: BuildOptions) =>
    build({
      stdin: { contents: `${start}; export * from "./${source}.ts";`, resolveDir: `${home}/js` },
      outfile: `${out}/${file}`,
      bundle: true,
      target: BROWSERS,
      loader: { ".deflated": "binary", ".wasm": "base64" },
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
  const ownText = `${home}/js/load/text.ts`;
  await write("browser.cjs", inline, { format: "cjs", minify: true, inject: [ownText] });
  await write("workerd.js", 'import "./load/workerd.ts"', { format: "esm" });
  await write("global.js", inline, { format: "iife", globalName: global, minify: true });
  await write("slim.js", slim, { format: "esm" });
  await write("slim.cjs", slim, { format: "cjs" });
  if (isPortable) {
    const plain = { minify: true, inject: [ownText, `${home}/js/load/translated.ts`] };
    const start = 'import "./load/plain.ts"';
    await write("plain.js", start, { ...plain, format: "esm" });
    await write("plain.cjs", start, { ...plain, format: "cjs" });
    await write("plain.global.js", start, { ...plain, format: "iife", globalName: global });
  }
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

/** It imports `daybits/calendar`, so that a page loads one copy of that. */
async function bundleReact(): Promise<void> {
  for (const [format, extension] of [
    ["esm", "js"],
    ["cjs", "cjs"],
  ] as const) {
    await build({
      entryPoints: [`${home}/js/react.ts`],
      outfile: `${home}/dist/react/index.${extension}`,
      format,
      target: BROWSERS,
    });
    const types = `${home}/dist/react/index.d.${extension.replace("j", "t")}`;
    writeFileSync(types, 'export * from "../types/react.js";\n');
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
await bundleReact();
declare();
