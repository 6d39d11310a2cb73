// The top of each view.

/** What a view shows, a line about it, and its buttons. */
function viewHeading(title, about, buttons) {
  return el(
    "div.heading",
    el("h2", { tabindex: -1 }, title),
    el("p.quiet", about),
    el("div.controls", buttons),
  );
}

const homeButton = ({ report }) => button(`← All ${report.unit}s`, goHome);

/** The heading of a call or a row. In a report of one, it has the report's own buttons. */
function itemHeading(item, about, context) {
  const { report, items, listed, actions } = context;
  const title = el("bdi", item.name);
  const line = dotted(about, `model ${report.model}`);
  if (items.length === 1) {
    const csv = button("Download CSV", () => downloadCsv(sentenceRows(item)));
    return [viewHeading(title, line, [csv, actions]), leftOut(report), fieldList(item, context)];
  }
  const place = listed.indexOf(item);
  const neighbour = (other, text) =>
    place >= 0 && other && link("a.button", { item: other.at }, text, { replace: true });
  const steps = el(
    "nav.controls.steps",
    homeButton(context),
    place >= 0 && el("span.quiet", `${whole(place + 1)} of ${whole(listed.length)}`),
    neighbour(listed[place - 1], "Previous"),
    neighbour(listed[place + 1], "Next"),
  );
  return [steps, viewHeading(title, line), fieldList(item, context)];
}

/** The item's values in the user's own columns. */
function fieldList(item, { fields }) {
  const pairs = cellsOf(item, fields).map(
    (cell, at) => cell && el("div", el("dt", columnTitle(fields[at])), el("dd", el("bdi", cell))),
  );
  return pairs.some(Boolean) && el("dl.fields", pairs.filter(Boolean));
}
