// The ranked list, which sorts, filters and searches.

function rankedList(context, filters) {
  const { report, items } = context;
  const { shown, orders } = columnsOf(context);
  const shownFields = context.fields.slice(0, MOST_FIELDS_SHOWN);
  let order = orders[0];

  const sort = picker(
    "Sort",
    orders.map(({ name }) => name),
    (at) => update(orders[at]),
  );
  const headers = shown.map((column) => {
    const onclick = () =>
      update(orders.find((other) => other.column === column && other !== order));
    return el("th", { scope: "col" }, el("button", { type: "button", onclick }, column.title));
  });
  const [body, foot] = [el("tbody"), el("div")];
  const count = el("span.quiet", { role: "status" });
  const clear = el("button.plain", { type: "button", onclick: filters.clear }, "Clear filters");

  function update(next = order) {
    order = next;
    sort.select.selectedIndex = orders.indexOf(order);
    headers.forEach((header, at) => {
      const direction = order.descending ? "descending" : "ascending";
      header.setAttribute("aria-sort", shown[at] === order.column ? direction : "none");
    });
    const listed = (context.listed = sortedBy(filters.matching(), order));
    const words = filters.words();
    const draw = (item) => listLine(item, words, report.unit === "call", shownFields);
    // On a phone the panels come after the list, so it starts short there.
    const more = showSome(body, listed, draw, matchMedia("(min-width: 64rem)").matches ? 30 : 10);
    setChildren(foot, listed.length > 0 ? more : el("p.empty", `No ${report.unit} matches.`));
    count.textContent = filters.areSet()
      ? `${whole(listed.length)} of ${counted(items.length, report.unit)}`
      : "";
    clear.hidden = !filters.areSet();
  }

  filters.onChange(update);
  update();
  const title = report.unit === "call" ? "Calls that need attention" : "Ranked rows";
  return card(
    title,
    el("p.aside", count, " ", clear),
    el("div.controls.search", filters.search, sort.field),
    el("div.controls.filters", filters.fields),
    rankingNote(items),
    el("table.ranked", el("thead", el("tr", el("th.rank", { scope: "col" }, "#"), headers)), body),
    foot,
  );
}

function rankingNote(items) {
  const count = items.filter(byLowestSpeaker).length;
  return (
    count > 0 &&
    el(
      "p.note.neutral",
      `In ${counted(count, "call")} the customer could not be told, so the lowest speaker’s score is used.`,
    )
  );
}
