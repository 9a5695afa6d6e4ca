// Finds the links of a folder of HTML and CSS that lead nowhere, or that would need the network.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** Each opening tag's name and attributes. Code on a page has its `<` escaped. */
export function tagsOf(html) {
  const markup = html.replace(/(<script\b[^>]*>).*?<\/script>/gs, "$1");
  return [...markup.matchAll(/<([a-z][\w-]*)((?:[^>"]|"[^"]*")*)>/g)].map(([, tag, rest]) => {
    const attributes = [...rest.matchAll(/([\w:-]+)=(?:"([^"]*)"|([^\s"']+))/g)];
    const pairs = attributes.map(([, name, quoted, bare]) => [name, quoted ?? bare]);
    return { ...Object.fromEntries(pairs), tag };
  });
}

function read(file) {
  const text = readFileSync(file, "utf8");
  if (file.endsWith(".css")) {
    const urls = text.matchAll(/url\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*))/g);
    return { ids: new Set(), links: [...urls].map((url) => ({ to: url[1] ?? url[2] ?? url[3] })) };
  }
  const tags = tagsOf(text);
  const links = tags.map(({ tag, href, src }) => ({ to: href ?? src, isClicked: tag === "a" }));
  return { ids: new Set(tags.map(({ id }) => id)), links: links.filter(({ to }) => to) };
}

export function brokenLinks(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    /\.(html|css|svg)$/.test(name),
  );
  const pages = new Map(names.map((name) => [join(folder, name), read(join(folder, name))]));

  function faultOf(url, isClicked) {
    if (url.protocol === "data:") return;
    if (url.protocol !== "file:") return isClicked ? undefined : "needs the network";
    const file = fileURLToPath(url);
    if (!file.startsWith(join(folder, "/"))) return "is outside the site";
    if (!pages.has(file) && !(existsSync(file) && statSync(file).isFile())) return "is no file";
    if (url.hash && !hasAnchor(pages.get(file), url.hash.slice(1))) return "is no anchor";
  }

  return names.flatMap((name) => {
    const file = join(folder, name);
    const base = pathToFileURL(file);
    return pages.get(file).links.flatMap(({ to, isClicked }) => {
      const fault = faultOf(new URL(to, base), isClicked);
      return fault ? [`${name}: ${to} ${fault}`] : [];
    });
  });
}

function hasAnchor(page, anchor) {
  const has = (id) => page?.ids.has(id);
  // rustdoc links to a range of source lines, each of which has its number as its id.
  if (/^\d+-\d+$/.test(anchor)) return anchor.split("-").every(has);
  return has(anchor) || has(decodeURIComponent(anchor));
}
