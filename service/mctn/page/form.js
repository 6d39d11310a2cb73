// Gets an answer: from the server, or from the page itself when it was saved with some.

let latestRequest = 0;
let chosenFile = null;

async function request(file) {
  const [key, column] = [byId("key").value.trim(), byId("column").value];
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  let body = new FormData();
  if (file) {
    body.append("file", file);
  } else {
    body = JSON.stringify({ transcript: byId("text").value });
    headers["Content-Type"] = "application/json";
  }
  const query = column ? `?${new URLSearchParams({ text_column: column })}` : "";
  let status;
  try {
    const response = await fetch(`predict${query}`, { method: "POST", headers, body });
    status = response.status;
    if (status === 401) return { error: { code: "key", message: "Enter this server's API key." } };
    const answer = await response.json();
    if (answer.segments || answer.error?.message) return answer;
  } catch {
    // The message below covers a lost connection and a proxy's own error page.
  }
  const cause = status ? `answered with status ${status}` : "could not be reached";
  return { error: { code: "network", message: `The server ${cause}. Try again.` } };
}

async function analyse() {
  const [mine, file] = [++latestRequest, chosenFile];
  byId("status").textContent = "Analysing…";
  const answer = await request(file);
  if (mine !== latestRequest) return;
  byId("status").textContent = "";
  showAnswer({ source: file?.name, ...answer });
  const code = answer.error?.code ?? "";
  if (code.includes("column")) byId("column-field").hidden = false;
  if (code === "key") byId("key").focus();
  if (!answer.error) byId("overall").focus();
}

function choose(file) {
  if (!file) return;
  chosenFile = file;
  byId("column").value = "";
  analyse();
}

function listen() {
  byId("form").addEventListener("submit", (event) => {
    event.preventDefault();
    analyse();
  });
  byId("file").addEventListener("change", (event) => choose(event.target.files[0]));
  byId("text").addEventListener("input", () => {
    chosenFile = null;
    byId("file").value = "";
  });
  byId("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) analyse();
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      byId("file").files = event.dataTransfer.files;
      choose(event.dataTransfer.files[0]);
    });
  }
}

function showSaved(saved) {
  const answerAt = (index) => JSON.parse(saved[index].textContent);
  saved.forEach((_, index) => {
    const answer = answerAt(index);
    const name = [answer.source, answer.call].filter(Boolean).join(", ");
    byId("calls").append(new Option(`${name}: ${describe(answer)}`));
  });
  byId("calls").addEventListener("change", (event) => showAnswer(answerAt(event.target.selectedIndex)));
  byId("calls-field").hidden = saved.length === 1;
  byId("form").hidden = true;
  showAnswer(answerAt(0));
}

const savedAnswers = document.querySelectorAll("script.answer");
if (savedAnswers.length) showSaved(savedAnswers);
else listen();
