// Gets the results for pasted text or for files, and gives a function that shows them.

const PASTED_NAME = "Pasted text";
// A longer monologue says more as a timeline of its sentences than as one score.
const MOST_SENTENCES_OF_ONE_TEXT = 20;

/** `request` is what `post` takes. The outcome is `{ show }`, with the `report` if it is one. */
async function analyseFiles(files, request) {
  const { answer: report, json } = await post("report", await formOf(files), request);
  const save = button("Download report", () => downloadReport(json));
  return { report, show: () => showReport(report, [save]) };
}

/** Only the server can tell a conversation from a single text, so it is first sent as a file. */
async function analyseText(text, request) {
  try {
    const outcome = await analyseFiles([{ path: PASTED_NAME, file: new Blob([text]) }], request);
    if (!isOneText(outcome.report)) return outcome;
  } catch (error) {
    // One line such as "[laughs]" is no transcript, and may still be a text.
    if (!error.problem?.code || text.includes("\n")) throw error;
  }
  const { answer } = await post("predict", JSON.stringify({ text }), request);
  return { show: () => showText(text, answer) };
}

/** Whether it was plain text with no times, in which at most a stray word was taken for a name. */
function isOneText({ rows, details: [detail] }) {
  if (rows.length > 1 || rows[0].format !== "text") return false;
  const isUntimed = detail.segments.every(([, start]) => start === null);
  const named = detail.speakers.filter(({ speaker }) => speaker !== null);
  const hasSpeakers = named.length > 1 || named.some(({ role }) => role !== null);
  return isUntimed && !hasSpeakers && detail.segments.length <= MOST_SENTENCES_OF_ONE_TEXT;
}

/** The same file as `render_report` makes in Python, whose two ends this page carries. */
function downloadReport(json) {
  const [head, tail] = JSON.parse(byId("data").textContent);
  download("mctn-report.html", "text/html", [head, json.replaceAll("<", "\\u003c"), tail]);
}
