// The site that `make docs` built, opened from disk.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { inBrowser, openPage } from "../js/browser.js";
import { brokenLinks, tagsOf } from "./links.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const site = join(root, "dist/site");
const api = JSON.parse(readFileSync(`${root}/tests/api.json`));
const tags = (page) => tagsOf(readFileSync(join(site, page), "utf8"));
const filesIn = (folder, suffix) =>
  readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(suffix));

test("the link checker finds each kind of fault", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "daybits-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const links = ["a.html#top", "https://example.com", "b.html", "#end", "../a.html"];
  const anchors = links.map((link) => `<a href="${link}">`).join("");
  writeFileSync(`${folder}/a.html`, `<p id="top">${anchors}<img src="https://example.com/a.png">`);
  writeFileSync(`${folder}/a.css`, "@font-face { src: url(a.woff2) }");
  assert.deepEqual(brokenLinks(folder).sort(), [
    "a.css: a.woff2 is no file",
    "a.html: #end is no anchor",
    "a.html: ../a.html is outside the site",
    "a.html: b.html is no file",
    "a.html: https://example.com/a.png needs the network",
  ]);
});

test("every link and anchor leads somewhere", () => {
  assert.deepEqual(brokenLinks(site), []);
});

test("every page is in the navigation", () => {
  const html = readFileSync(`${site}/index.html`, "utf8");
  const [sidebar] = html.match(/<div class="sidebar-tree">.*?<\/div>/s);
  const listed = tagsOf(sidebar).map(({ href }) => href);
  const pages = [
    ...filesIn(`${root}/docs`, ".md").map((name) => `docs/${name.replace(/md$/, "html")}`),
    ...["CHANGELOG.html", "CONTRIBUTING.html", "live-calendar.html", "playground/index.html"],
    ...["python", "js", "rust/daybits"].map((folder) => `reference/${folder}/index.html`),
  ];
  assert.deepEqual(
    pages.filter((page) => !listed.includes(page)),
    [],
  );
});

/** The names of these lists of api.json, such as `bitop` and `Bitmap.getbit`, that are not known. */
function lacking(known, ...lists) {
  const names = lists
    .flatMap(Object.entries)
    .flatMap(([owner, members]) => members.map((name) => (owner ? `${owner}.${name}` : name)));
  return names.filter((name) => !known.includes(name));
}

test("the Python reference has every public name", () => {
  const known = filesIn(`${site}/reference/python`, ".html")
    .flatMap((page) => tags(`reference/python/${page}`))
    .map(({ id }) => id?.replace(/^daybits\./, ""));
  assert.deepEqual(lacking(known, api.shared, api.python), []);
});

/** api.json has Python's spelling. */
const snake = (name) => name.replace(/(?<=^[a-z].*)[A-Z]+/g, (word) => `_${word.toLowerCase()}`);

/** What a module's page lists, and the members that its classes' pages have. */
function documentedIn(module) {
  const html = readFileSync(`${site}/reference/js/modules/${module}.html`, "utf8");
  const exports = html.matchAll(/class="tsd-member-summary-name".*?<a href="([^"]*)">(.*?)<\/a>/gs);
  return [...exports].flatMap(([, page, label]) => {
    const name = label.replaceAll("<wbr/>", "");
    if (!page.includes("classes/")) return [snake(name)];
    const classPage = readFileSync(join(site, "reference/js/modules", page), "utf8");
    const headings = classPage.matchAll(/<h3 class="tsd-anchor-link".*?<span>(.*?)<\/span>/gs);
    return [
      name,
      ...[...headings].map(([, member]) => `${name}.${snake(member.replaceAll("<wbr/>", ""))}`),
    ];
  });
}

test("the JavaScript reference has every entry and public name", () => {
  assert.deepEqual(lacking(documentedIn("daybits"), api.shared, api.js), []);
  assert.deepEqual(lacking(documentedIn("daybits_calendar"), { "": api.calendar }), []);
  const others = {
    slim: "init",
    calendar_slim: "init",
    calendar_plain: "SignIns",
    react: "Calendar",
    calendar_de: "default",
  };
  for (const [entry, name] of Object.entries(others)) {
    assert.ok(documentedIn(`daybits_${entry}`).includes(name), `${entry} lacks ${name}`);
  }
});

/** A page of the site. A request to any host is stopped, and fails the test. */
async function open(t, name) {
  const page = await openPage(t);
  page.setDefaultTimeout(120_000);
  const requests = [];
  await page.route(/^https?:/, (route) => {
    requests.push(route.request().url());
    return route.abort();
  });
  t.after(() => assert.deepEqual(requests, []));
  await page.goto(pathToFileURL(join(site, name)).href);
  return page;
}

test("search finds churn", inBrowser, async (t) => {
  const page = await open(t, "index.html");
  await page.getByRole("textbox", { name: "Search" }).fill("churn");
  await page.keyboard.press("Enter");
  await page.locator('#search-results a[href^="docs/analytics.html"]').first().click();
  await page.locator("article", { hasText: "churn" }).waitFor();
});

test("the references' own searches work", inBrowser, async (t) => {
  const js = await open(t, "reference/js/index.html");
  await js.locator("#tsd-search-trigger").click();
  await js.locator("#tsd-search-input").fill("retention");
  await js.locator('#tsd-search-results a[href$="Activity.html#retention"]').waitFor();

  const rust = await open(t, "reference/rust/daybits/index.html");
  await rust.keyboard.press("/");
  await rust.locator(".search-input").fill("retention");
  await rust.locator('.search-results a[href$="Query.html#method.retention"]').first().waitFor();
});

test("the live calendar pays for three days, and for their chest", inBrowser, async (t) => {
  const page = await open(t, "live-calendar.html");
  const balance = (points) => page.getByText(`Balance: ${points} points`).waitFor();
  for (const points of [5, 10, 20]) {
    await page.locator('[part~="check-in"]', { hasText: "Check in" }).click();
    await balance(points);
    await page.getByRole("button", { name: "Go to the next day" }).click();
  }
  await page.locator('[part~="chest"][part~="claimable"]').click();
  await balance(40);
});

test("the playground starts", inBrowser, async (t) => {
  const page = await open(t, "index.html");
  await page.locator(".sidebar-tree").getByRole("link", { name: "Playground" }).click();
  await page.locator('#calendar [part~="signed"]').first().waitFor();
});
