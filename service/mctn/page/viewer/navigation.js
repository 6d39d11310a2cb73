// Where the reader is. A place is in the address, as in "#item=3&sentence=17", so that links and
// the browser's Back work. Each step remembers its view, scrolling and focus, to return to them.

let trail = [];
let depth = 0;
let viewAt = null;
let shownView = null;

const addressOf = (place) => `#${new URLSearchParams(place)}`;
const presentPlace = () =>
  Object.fromEntries(
    [...new URLSearchParams(location.hash.slice(1))].map(([name, at]) => [name, Number(at)]),
  );

/**
 * Show what the address names. `find(place, shownView)` gives a view, which is
 * `{ title, node, reveal }`. `reveal(place)` is optional, and says whether it took the focus.
 */
function startNavigation(find) {
  [trail, depth, viewAt, shownView] = [[], history.state?.depth ?? 0, find, null];
  history.scrollRestoration = "manual";
  history.replaceState({ depth }, "");
  addEventListener("popstate", returnToStep);
  addEventListener("keydown", escapeGoesBack);
  enter(presentPlace()).reveal?.(presentPlace());
}

/** Show nothing, and forget the place, which belonged to the last results. */
function stopNavigation() {
  removeEventListener("popstate", returnToStep);
  removeEventListener("keydown", escapeGoesBack);
  history.replaceState(null, "", location.pathname + location.search);
  document.title = "mctn";
  document.body.classList.remove("inside");
  byId("view").replaceChildren();
}

/** A link to a place. With `replace`, Back skips the place that it was followed from. */
function link(tagAndClasses, place, content, { replace = false } = {}) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // Safari does not focus a link that is clicked, and Back returns to what had the focus.
    event.currentTarget.focus({ preventScroll: true });
    go(place, { replace });
  }
  return el(tagAndClasses, { href: addressOf(place), onclick }, content);
}

function go(place, { replace = false } = {}) {
  // However many sentences of a call are visited, one Back leaves them all.
  const amongSentences = "sentence" in place && trail[depth - 1]?.view === shownView;
  if (replace || amongSentences) {
    history.replaceState({ depth }, "", addressOf(place));
  } else {
    rememberStep();
    trail.length = ++depth;
    history.pushState({ depth }, "", addressOf(place));
  }
  arrive(place);
}

function goBack() {
  if (trail[depth - 1]) history.back();
  else if (location.hash.length > 1) go({}, { replace: true });
}

/** Go to the first view, as the reader left it. */
function goHome() {
  if (depth > 0 && trail[0]?.view === viewAt({})) history.go(-depth);
  else go({});
}

function escapeGoesBack(event) {
  if (event.key === "Escape" && !event.target.closest("input, textarea, select")) goBack();
}

function rememberStep() {
  Object.assign(trail[depth], { top: scrollY, focused: document.activeElement });
}

function returnToStep(event) {
  rememberStep();
  // An address that was typed in has no state, and is a new step.
  if (!event.state) trail.length = depth + 1;
  depth = event.state?.depth ?? depth + 1;
  history.replaceState({ depth }, "");
  const [step, place] = [trail[depth], presentPlace()];
  if (!step) return arrive(place);
  enter(place, step.view).reveal?.(place);
  step.focused?.focus({ preventScroll: true });
  scrollTo(0, step.top);
}

function arrive(place) {
  const view = enter(place);
  if (view.reveal?.(place)) return;
  scrollTo(0, 0);
  view.node.querySelector("h2").focus({ preventScroll: true });
}

function enter(place, view = viewAt(place, shownView)) {
  shownView = view;
  trail[depth] = { view };
  document.title = `${view.title} · mctn`;
  document.body.classList.toggle("inside", view !== viewAt({}));
  if (!view.node.isConnected) byId("view").replaceChildren(view.node);
  return view;
}
