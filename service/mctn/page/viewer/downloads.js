// Saves results as a file, without the server.

const LEADING_COLUMNS = ["rank", "source", "call", "row", "customer_score", "customer_label"];

function download(name, type, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadCsv(rows) {
  const flat = rows.map(flatRow);
  const names = new Set(flat.flatMap(Object.keys));
  const header = [...new Set([...LEADING_COLUMNS.filter((name) => names.has(name)), ...names])];
  const table = [header, ...flat.map((row) => header.map((name) => row[name]))];
  const lines = table.map((cells) => `${cells.map(csvCell).join(",")}\r\n`);
  // Excel reads a file as UTF-8 only if it starts with this mark.
  download("mctn-results.csv", "text/csv", ["\ufeff", ...lines]);
}

/** A row with one value in each column, named as `mctn predict` names them. */
function flatRow({ probabilities, skipped, error, ...row }) {
  for (const label of probabilities ? LABELS : []) row[`p_${label}`] = probabilities[label];
  row.skipped = skipped;
  if (skipped?.constructor === Object) row.skipped = Object.values(skipped).reduce((a, b) => a + b, 0);
  if (skipped === undefined) delete row.skipped;
  return { ...row, error: error?.message };
}

/** A row for each sentence of a call. A plain row is its own. */
function sentenceRows(item) {
  if (!item.isCall) return [item.row];
  return item.detail.segments.map((_, at) => {
    const { speaker, start, end, text, score, label, error } = segmentOf(item, at);
    const cause = error && { message: whyUnscored(error) };
    return { speaker: speaker.speaker, start, end, text, score, label, error: cause };
  });
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const runs = /^(\s*[=+\-@]|[\t\r])/.test(value) && !/^[-+]\d+([.,]\d+)*%?$/.test(value);
  return `"${runs ? "'" : ""}${value.replaceAll('"', '""')}"`;
}
