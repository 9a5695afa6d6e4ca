/** Markup as plain data. A server turns it into HTML, and the element lays it over its own DOM. */

type Attributes = Record<string, string | number | false | undefined>;

export interface Tree {
  tag: string;
  attributes: [name: string, value: string][];
  children: Child[];
}

/** Text, or `false` to hold a place, so that the later children keep theirs. */
export type Child = Tree | Element | string | false | null | undefined;

export function tree(tag: string, given: Attributes, ...children: Child[]): Tree {
  const present = Object.entries(given).filter(([, value]) => value !== false && value != null);
  return { tag, attributes: present.map(([name, value]) => [name, `${value}`]), children };
}

function isTree(child: Child): child is Tree {
  return typeof child === "object" && child !== null && !("nodeType" in child);
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

export function toHtml(child: Child): string {
  if (!isTree(child)) return escapeHtml(`${child || ""}`);
  const { tag, attributes, children } = child;
  const written = attributes.map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
  return `<${tag}${written.join("")}>${children.map(toHtml).join("")}</${tag}>`;
}

/** Changes only what differs, so focus, scrolling and a press that is under way all survive. */
export function patch(parent: Node, children: Child[]): void {
  children.forEach((child, index) => {
    const old = parent.childNodes[index];
    const node = isTree(child) ? patched(old as Element, child) : leaf(old, child);
    if (!old) parent.appendChild(node);
    else if (node !== old) parent.replaceChild(node, old);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

function patched(old: Element | undefined, { tag, attributes, children }: Tree): Element {
  const element = old?.localName === tag ? old : document.createElement(tag);
  for (const name of element.getAttributeNames()) {
    if (!attributes.some(([wanted]) => wanted === name)) element.removeAttribute(name);
  }
  for (const [name, value] of attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  patch(element, children);
  return element;
}

function leaf(old: Node | undefined, child: Exclude<Child, Tree>): Node {
  const node = child && typeof child === "object" ? child : new Text(child || "");
  return old?.isEqualNode(node) ? old : node;
}
