// Shows a report: the overview, and from there each call, row and topic.

/**
 * `actions` are buttons to put beside "Download CSV".
 * The views share a `context`, whose `listed` are the items in the list's present order.
 */
function showReport(report, actions = []) {
  const items = itemsOf(report);
  const context = { report, items, listed: items, actions };
  const itemView = (item) => (item.isCall ? callView : rowView)(item, context);
  const home = items.length === 1 ? itemView(items[0]) : overview(context);
  // A jump to a sentence stays within its call's view, so the last one is kept.
  let last = items.length === 1 ? { item: items[0], view: home } : {};

  startNavigation((place) => {
    const [item, topic] = [items[place.item], report.topics?.[place.topic]];
    if (topic?.mentions) return topicView(topic, context);
    if (!item?.row) return home;
    if (item !== last.item || (last.view !== home && !last.view.node.isConnected)) {
      last = { item, view: itemView(item) };
    }
    return last.view;
  });
}

/** The top of a view: what it shows, a line about it, and its buttons. */
function viewHeading(title, about, buttons) {
  return el(
    "div.heading",
    el("div", el("h2", { tabindex: -1 }, title), el("p.quiet", about)),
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
    return [viewHeading(title, line, [csv, actions]), leftOut(report), fieldList(item, report)];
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
  return [steps, viewHeading(title, line), fieldList(item, report)];
}

/** The item's values in the user's own columns. */
function fieldList(item, { fields }) {
  const pairs = cellsOf(item, fields).map(
    (cell, at) => cell && el("div", el("dt", columnTitle(fields[at])), el("dd", el("bdi", cell))),
  );
  return pairs.some(Boolean) && el("dl.fields", pairs.filter(Boolean));
}
