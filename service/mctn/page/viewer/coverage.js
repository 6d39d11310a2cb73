// Says in words what was not scored, and why.

const UNSCORED_BECAUSE = new Map([
  ["not_english", "not in English"],
  ["empty_input", "no words to judge"],
]);

const whyUnscored = (code) => UNSCORED_BECAUSE.get(code) ?? code.replaceAll("_", " ");
const partlyScored = ({ coverage }) => coverage < 1;
// Rounded down, so that a call with anything unscored never reads as 100%.
const coveragePercent = ({ coverage }) => `${Math.floor(100 * coverage)}%`;

function coverageNote(row, segments, speakers) {
  const unscored = segments.filter((segment) => !segment.label);
  if (!partlyScored(row) && unscored.length === 0) return null;
  const causes = [...Map.groupBy(unscored, (segment) => whyUnscored(segment.error))].map(
    ([why, some]) => `${counted(some.length, "sentence")} (${why})`,
  );
  const unjudged = speakers.filter((speaker) => !speaker.label).map(speakerName);
  return el(
    "p.note.neutral",
    el("b", `${coveragePercent(row)} of the words were scored.`),
    causes.length > 0 && ` Not scored, and shown in grey italics: ${causes.join(", ")}.`,
    unjudged.length > 0 && ` Too little could be judged to give a score to ${unjudged.join(", ")}.`,
  );
}
