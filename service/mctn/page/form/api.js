// Talks to the server. Addresses are relative, so the page also works under a proxy's prefix.

/** Something that stopped the work, in words for the user. `problem` is the server's `error`. */
class Failure extends Error {
  constructor(message, problem = {}) {
    super(message);
    this.problem = problem;
  }
}

const refusedKey = (key) =>
  new Failure(key ? "That key was not accepted." : "Enter this server’s API key.", {
    code: "unauthorised",
  });

/** The models that score text, with the default first. */
async function textModels() {
  const answer = await (await fetch("models")).json();
  const isDefault = (model) => model.default_for.includes("text");
  return answer.models
    .filter((model) => model.inputs.includes("text"))
    .sort((a, b) => isDefault(b) - isDefault(a));
}

/**
 * Send a request, and give its `answer` and the `json` that it came as. Throws a Failure.
 * `onProgress(words, part)` is told how far the work is; `part` is null where that is not known.
 */
async function post(route, body, { query, key, signal, onProgress }) {
  const request = new XMLHttpRequest();
  request.open("POST", `${route}?${new URLSearchParams(query)}`);
  // This asks for lines of progress, with the answer as the last line.
  request.setRequestHeader("Accept", "application/x-ndjson, application/json");
  if (typeof body === "string") request.setRequestHeader("Content-Type", "application/json");
  try {
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
  } catch {
    throw refusedKey(key); // It has characters that no header can carry.
  }
  request.upload.onprogress = ({ loaded, total }) =>
    loaded < total ? onProgress("Sending", loaded / total) : onProgress("Reading", null);
  request.onprogress = () => {
    const line = parsedOrNull(lastLine(request.responseText.slice(-200)));
    if (line?.total)
      onProgress(
        `Scored ${whole(line.done)} of ${counted(line.total, "sentence")}`,
        line.done / line.total,
      );
  };
  signal.throwIfAborted();
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(body);
  });
  signal.throwIfAborted();
  return answerOf(request, key);
}

function answerOf({ status, responseText }, key) {
  if (status === 401) throw refusedKey(key);
  const json = lastLine(responseText);
  const answer = parsedOrNull(json);
  if (answer?.error?.message) throw new Failure(answer.error.message, answer.error);
  if (status === 200 && answer?.model) return { answer, json };
  const causes = { 0: "could not be reached", 200: "stopped before it had finished" };
  throw new Failure(`The server ${causes[status] ?? `answered with status ${status}`}. Try again.`);
}

const lastLine = (text) => text.slice(text.trimEnd().lastIndexOf("\n") + 1).trimEnd();

/** What comes back may be half a line, or a proxy's own error page. */
function parsedOrNull(json) {
  try {
    return parseJson(json);
  } catch {
    return null;
  }
}
