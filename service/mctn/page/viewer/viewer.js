// Shows a report: the overview, and from there each call, row and topic.

/**
 * `actions` are buttons to put beside "Download CSV".
 * The views share a `context`, whose `listed` are the items in the list's present order.
 */
function showReport(report, actions = []) {
  const items = itemsOf(report);
  const context = { report, items, fields: fieldsByUse(report), listed: items, actions };
  const itemView = (item) => (item.isCall ? callView : rowView)(item, context);
  const home = items.length === 1 ? itemView(items[0]) : overview(context);

  startNavigation((place, shown) => {
    const [item, topic] = [items[place.item], report.topics?.[place.topic]];
    if (topic) return topicView(topic, context);
    if (!item || items.length === 1) return home;
    // A jump to one of a call's sentences stays within that call's view.
    return shown?.item === item ? shown : itemView(item);
  });
}
