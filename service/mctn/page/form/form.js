// The form at the top of the page: what the user gives, and what goes wrong with it.

// Reasons take several times as long to work out, so they are asked for only up to this size.
const MOST_BYTES_WITH_REASONS = 300_000;
// The server has a lower limit of its own. This one keeps the browser from running out of memory.
const MOST_BYTES = 2 ** 30;

let chosenFiles = [];
let pickedParameters = {};
let models = [];

function startForm() {
  stopNavigation();
  byId("form").addEventListener("submit", (event) => {
    event.preventDefault();
    analyse();
  });
  byId("text").addEventListener("input", () => setInput([]));
  byId("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) analyse();
  });
  for (const input of [byId("file"), byId("folder")]) {
    input.addEventListener("change", () => {
      const files = pickedFiles(input);
      // Otherwise choosing the same file again, after editing it, would not count as a change.
      input.value = "";
      if (files.length > 0) chooseFiles(files);
    });
  }
  byId("welcome").addEventListener("click", () => byId("file").click());
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  byId("model").addEventListener("change", () => byId("view").hasChildNodes() && analyse());
  // If this fails, it is tried again on Analyse, where the user is told.
  loadModels().catch(() => {});
}

async function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") chooseFiles(await droppedFiles(event.dataTransfer));
}

async function loadModels() {
  models = await textModels();
  setChildren(
    byId("model"),
    models.map((model) => el("option", model.name)),
  );
  byId("model-field").hidden = models.length < 2;
}

/** With no files, the input is the text. Choices that were made for the last input are dropped. */
function setInput(files, note = "") {
  [chosenFiles, pickedParameters] = [files, {}];
  byId("chosen").textContent = note;
  showChoices([]);
}

function chooseFiles(found) {
  const files = found.filter(isWorthSending).sort((a, b) => collator.compare(a.path, b.path));
  const strays = found.length - files.length;
  setInput(
    files,
    dotted(
      files.length === 1 ? files[0].path : counted(files.length, "file"),
      strays > 0 && `left out ${whole(strays)} hidden or media`,
    ),
  );
  if (files.length > 0) analyse();
  else showFailure(new Failure("That folder has no transcripts or tables in it."));
}

async function analyse() {
  const { finish, ...progress } = startWork();
  byId("error").textContent = "";
  try {
    const outcome = await outcomeOfInput(progress);
    const picking = document.activeElement.closest("#form select")?.id;
    stopNavigation();
    outcome.show();
    showChoices(outcome.report ? choicesIn(outcome.report, pickedParameters) : []);
    // The arrow keys change a list at once, and must be able to go on to its next entry.
    if (byId(picking)) byId(picking).focus();
    else focusResults();
  } catch (error) {
    if (!progress.signal.aborted) showFailure(error);
  } finally {
    finish();
  }
}

/** On a phone the form fills the screen, so the results are brought to its top. */
function focusResults() {
  const heading = byId("view").querySelector("h2");
  heading.focus();
  if (heading.getBoundingClientRect().top > innerHeight / 2) heading.scrollIntoView();
}

async function outcomeOfInput(progress) {
  const [files, text] = [chosenFiles, byId("text").value.trim()];
  if (files.length === 0 && text === "") {
    throw new Failure("There is nothing to analyse. Paste some text, or choose the file again.");
  }
  if (models.length === 0) await loadModels().catch(() => {});
  const size = files.length > 0 ? files.reduce((sum, { file }) => sum + file.size, 0) : text.length;
  if (size > MOST_BYTES)
    throw new Failure("That is too much for the page. `mctn predict` has no limit.");
  const request = { ...progress, query: queryFor(size), key: byId("key").value.trim() };
  return files.length > 0 ? analyseFiles(files, request) : analyseText(text, request);
}

function queryFor(size) {
  const place = byId("model").selectedIndex;
  const details = models[place]?.details ?? [];
  const include = details.filter(
    (detail) => detail !== "reasons" || size <= MOST_BYTES_WITH_REASONS,
  );
  // The default is left unnamed, so that the server may pass other languages to another model.
  return {
    ...pickedParameters,
    ...(place > 0 && { model: models[place].name }),
    ...(include.length > 0 && { include }),
  };
}

function showChoices(choices) {
  setChildren(
    byId("choices"),
    choices.map((choice) => choiceField(choice, pickedParameters, analyse)),
  );
  byId("choices").hidden = choices.length === 0;
}

function showFailure({ message, problem: { code, role, candidates } = {} }) {
  stopNavigation();
  byId("error").textContent = message;
  if (code === "unauthorised") byId("key").focus();
  if (!role || !candidates?.length) return;
  // The server's message says how a program names a column. Here there is a list to pick from.
  byId("error").textContent = `Pick the column that holds the ${role}.`;
  showChoices([columnChoice(role, candidates)]);
  byId(`${role}_column`).focus();
}
