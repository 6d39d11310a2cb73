// Shows how far the work is, and lets the user cancel it.

let work = null;

/** Cancel any work in hand, and start showing progress. `finish()` stops showing it. */
function startWork() {
  work?.abort();
  const mine = (work = new AbortController());
  const started = Date.now();
  let stage = "Reading";

  function onProgress(words, part) {
    const seconds = (Date.now() - started) / 1000;
    stage = words;
    byId("stage").textContent = dotted(`${stage}…`, seconds >= 2 && clock(seconds));
    if (part === null) byId("progress").removeAttribute("value");
    else if (part !== undefined) byId("progress").value = part;
  }

  function finish() {
    clearInterval(ticking);
    if (work !== mine) return;
    byId("working").hidden = true;
    byId("status").textContent = "";
  }

  const ticking = setInterval(() => onProgress(stage), 1000);
  onProgress(stage, null);
  byId("working").hidden = false;
  byId("working").scrollIntoView({ block: "nearest" });
  byId("status").textContent = "Analysing…";
  byId("cancel").onclick = () => {
    mine.abort();
    byId("analyse").focus();
  };
  return { signal: mine.signal, onProgress, finish };
}
