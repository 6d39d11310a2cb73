// How numbers, times, dates and verdicts are written.

const LABELS = ["negative", "neutral", "positive"];
const MAX_SCORE = 3;

const whole = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part) => `${Math.round(100 * part)}%`;
const cssPercent = (part) => `${100 * part}%`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const dotted = (...parts) => parts.flat().filter(Boolean).join(" · ");
const columnTitle = (name) => capitalised(name.replaceAll("_", " "));
const interval = ({ low, high }) => `${signed(low)} to ${signed(high)}`;

function signed(score) {
  const size = Math.abs(score).toFixed(1);
  return size === "0.0" ? size : (score < 0 ? "−" : "+") + size;
}

/** Seconds as 1:05 or 1:02:03, or "" where there is no time. */
function clock(seconds) {
  if (seconds === null) return "";
  const total = Math.floor(Math.max(0, seconds));
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(total % 60)}`;
}

/** "2026-03-02" as "2 Mar 2026", and "2026-03" as "Mar 2026". */
function dateText(iso) {
  const day = iso.length > "2026-03".length ? "numeric" : undefined;
  const style = { day, month: "short", year: "numeric", timeZone: "UTC" };
  return new Date(iso).toLocaleDateString("en-GB", style);
}

/** A cell of the user's, as it is shown. */
function cellText(value) {
  const text = String(value ?? "");
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)[\d:.+Z-]*)?$/.exec(text) ?? [];
  if (Number.isNaN(Date.parse(day))) return text;
  return dateText(day) + (time && time !== "00:00" ? `, ${time}` : "");
}

// These take anything with a `score` and a `label`, both null if it was not scored.
const toneOf = ({ label }) => label ?? "unscored";
const inWords = ({ score, label }) => (label ? `${label} ${signed(score)}` : "not scored");
const verdict = (result) => el(`span.verdict.${toneOf(result)}`, inWords(result));

/** The score alone. Its sign, colour and arrow all give the label. */
function scorePill(result) {
  if (!result.label) return el("span.pill.unscored", "not scored");
  const label = el("span.unseen", `${result.label} `);
  return el(`span.pill.${result.label}`, { title: result.label }, label, signed(result.score));
}

/** One bar, split by the negative, neutral and positive amounts. */
function shareBar(amounts) {
  const total = amounts.negative + amounts.neutral + amounts.positive;
  const words = LABELS.map((label) => `${percent(amounts[label] / total)} ${label}`).join(", ");
  const parts = LABELS.filter((label) => amounts[label] > 0).map((label) =>
    el(`span.${label}`, { style: { width: cssPercent(amounts[label] / total) } }),
  );
  return el("span.shares", { role: "img", "aria-label": words, title: words }, parts);
}
