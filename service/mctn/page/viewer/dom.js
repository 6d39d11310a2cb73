// Builds elements. Children that are strings become text nodes, so users' words are never markup.

const byId = (id) => document.getElementById(id);

/** An element such as `el("a.button", { href, onclick }, "Save")`. The attributes are optional. */
function el(tagAndClasses, ...content) {
  const [tag, ...classes] = tagAndClasses.split(".");
  return fill(document.createElement(tag), classes, content);
}

/** The same for SVG. */
function shape(tagAndClasses, ...content) {
  const [tag, ...classes] = tagAndClasses.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

function fill(node, classes, content) {
  node.classList.add(...classes.filter(Boolean));
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    // The content security policy refuses a style attribute, but allows this.
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  return setChildren(node, content);
}

/** Replace what a node holds. Lists are flattened, and null, undefined and false are left out. */
function setChildren(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if ((child ?? false) !== false) node.append(child);
  }
  return node;
}

/** A titled card. Its heading can take the focus. */
const card = (title, ...content) =>
  el("section.card", { "aria-label": title }, el("h3", { tabindex: -1 }, title), content);

const button = (text, onclick) => el("button.button", { type: "button", onclick }, text);

/** A labelled <select> of these names. `choose` is given the place of the one that was picked. */
function picker(label, names, choose) {
  const select = el(
    "select",
    { "aria-label": label, onchange: () => choose(select.selectedIndex) },
    names.map((name) => el("option", name)),
  );
  return { select, field: el("label.field", el("span", label), select) };
}

/**
 * Put the first few `items` into `list`, and return a button that adds more.
 * Only what is shown is ever drawn, which is what keeps a large report quick.
 */
function showSome(list, items, draw, first) {
  const step = 100;
  const more = el("button.button.more", { type: "button", onclick: addMore });

  function showUpTo(count) {
    list.append(...items.slice(list.children.length, count).map(draw));
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show ${Math.min(left, step)} more${left > step ? ` of ${whole(left)}` : ""}`;
  }

  function addMore() {
    const shown = list.children.length;
    showUpTo(shown + step);
    list.children[shown].querySelector("a, button")?.focus({ preventScroll: true });
  }

  list.replaceChildren();
  showUpTo(first);
  return more;
}
