// The ranked list, which sorts, filters and searches. Each line leads to its call or row.

function rankedList(context, filters) {
  const { report, items } = context;
  const columns = columnsOf(report);
  const shownFields = columns.fields.slice(0, MOST_FIELDS_SHOWN);
  const shown = [columns.score, columns.name, columns.ended, ...shownFields].filter(Boolean);
  const orders = [...shown, ...columns.fields.slice(MOST_FIELDS_SHOWN)].flatMap((column) =>
    column.directions.map((name, descending) => ({ name, column, descending })),
  );
  let order = orders[0];

  const sort = picker("Sort", orders.map(({ name }) => name), (at) => update(orders[at]));
  const headers = shown.map((column) => {
    const onclick = () => update(orders.find((other) => other.column === column && other !== order));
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
    const draw = (item) => listLine(item, columns.ended, shownFields, words);
    // On a phone the panels come after the list, so it starts short there.
    const more = showSome(body, listed, draw, matchMedia("(min-width: 64rem)").matches ? 30 : 10);
    setChildren(foot, listed.length > 0 ? more : el("p.empty", `No ${report.unit} matches.`));
    count.textContent = filters.areSet() ? `${whole(listed.length)} of ${counted(items.length, report.unit)}` : "";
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

const byLowestSpeaker = (item) => item.isCall && item.row.ranked_by === "lowest_speaker";

function rankingNote(items) {
  const count = items.filter(byLowestSpeaker).length;
  return count > 0 && el(
    "p.note.neutral",
    `In ${counted(count, "call")} the customer could not be told, so the lowest speaker’s score is used.`,
  );
}

function listLine(item, withEnding, fields, words) {
  const { row } = item;
  const found = sentenceHolding(item, words);
  const quoted = found ?? (item.isCall ? item.detail.quote : 0);
  const place = { item: item.at, ...(item.isCall && found !== null && { sentence: found }) };
  const remarks = item.isCall
    ? [byLowestSpeaker(item) && `lowest speaker: ${row.customer_speaker ?? "unnamed"}`, partlyScored(row) && `${coveragePercent(row)} scored`]
    : [row.error && whyUnscored(row.error.code)];
  const cells = cellsOf(item, fields.map(({ field }) => field));
  return el(
    "tr",
    el("td.rank", item.label ? whole(item.at + 1) : ""),
    el("td.score", scorePill(item)),
    el(
      "td.said",
      link("a", place, [
        el("span.name", el("bdi", item.name), el("span.quiet", dotted(remarks))),
        quoted === null ? el("span.quiet", "No strong feeling") : foundQuotation(segmentOf(item, quoted), words),
      ]),
    ),
    withEnding && el("td.ended", item.isCall && row.ended && el(`span.verdict.${row.ended}`, row.ended)),
    cells.map((cell) => el("td.cell", cell && el("bdi", cell))),
  );
}

/** The place of the sentence with the most of the words searched for, or null if none has any. */
function sentenceHolding(item, words) {
  let best = { at: null, count: 0 };
  for (const [at, text] of words.length > 0 ? textsOf(item).map(folded).entries() : []) {
    const count = words.filter((word) => text.includes(word)).length;
    if (count > best.count) best = { at, count };
  }
  return best.at;
}

const foundQuotation = (segment, [word]) =>
  quotation(segment, word ? folded(segment.text).indexOf(word) : 0);
