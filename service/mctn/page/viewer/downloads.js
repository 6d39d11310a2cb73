// Saves results as a file, without the server.

const LEADING_COLUMNS = ["rank", "source", "call", "row", "customer_score", "customer_label"];

function download(name, type, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function downloadCsv(rows) {
  const names = new Set(rows.flatMap(Object.keys));
  const header = [...new Set([...LEADING_COLUMNS.filter((name) => names.has(name)), ...names])];
  const table = [header, ...rows.map((row) => header.map((name) => row[name]))];
  const lines = table.map((cells) => `${cells.map(csvCell).join(",")}\r\n`);
  // Excel reads a file as UTF-8 only if it starts with this mark.
  download("mctn-results.csv", "text/csv", ["\ufeff", ...lines]);
}

/** An item's row with one value in each column, named as `mctn predict` names them. */
function itemRow({ row, isCall }) {
  if (!isCall) return { ...row, error: row.error?.message };
  const { probabilities, skipped, ...cells } = row;
  for (const label of LABELS) cells[`p_${label}`] = probabilities[label];
  return { ...cells, skipped: Object.values(skipped).reduce((sum, count) => sum + count, 0) };
}

/** A row for each sentence of a call. A plain row is its own. */
function sentenceRows(item) {
  if (!item.isCall) return [itemRow(item)];
  return segmentsOf(item).map(({ speaker, start, end, text, score, label, error }) => ({
    speaker: speaker.speaker,
    start,
    end,
    text,
    score,
    label,
    error: error && whyUnscored(error),
  }));
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  const runs = /^(\s*[=+\-@]|[\t\r])/.test(value) && !/^[-+]\d+([.,]\d+)*%?$/.test(value);
  return `"${runs ? "'" : ""}${value.replaceAll('"', '""')}"`;
}
