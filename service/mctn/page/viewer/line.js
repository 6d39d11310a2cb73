// One line of the ranked list. It leads to its call or row.

/** `words` are those searched for, and `fields` the user's columns to show. */
function listLine(item, words, withEnding, fields) {
  const ending = item.isCall && item.row.ended;
  return el(
    "tr",
    el("td.rank", item.label && whole(item.at + 1)),
    el("td.score", scorePill(item)),
    el("td.said", lineLink(item, words)),
    withEnding && el("td.ended", ending && el(`span.verdict.${ending}`, ending)),
    cellsOf(item, fields).map((cell, at) => fieldCell(cell, fields[at])),
  );
}

/** A narrow list has no header, so there a number is shown after its column's title. */
function fieldCell(cell, field) {
  const title = Number.isNaN(Number(cell)) ? null : columnTitle(field);
  return el("td.cell", cell && el("bdi", { "data-title": title }, cell));
}

/** The item's name and its quote. In a search, the quote is the sentence that was found. */
function lineLink(item, words) {
  const found = sentenceHolding(item, words);
  const quoted = found ?? (item.isCall ? item.detail.quote : 0);
  const place =
    item.isCall && found !== null ? { item: item.at, sentence: found } : { item: item.at };
  return link("a", place, [
    el("span.name", el("bdi", item.name), el("span.quiet", remarksOn(item))),
    quoted === null
      ? el("span.quiet", "No strong feeling")
      : foundQuotation(segmentOf(item, quoted), words),
  ]);
}

function remarksOn(item) {
  const { row } = item;
  if (!item.isCall) return row.error && whyUnscored(row.error.code);
  return dotted(
    byLowestSpeaker(item) && `lowest speaker: ${row.customer_speaker ?? "unnamed"}`,
    partlyScored(row) && `${coveragePercent(row)} scored`,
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
