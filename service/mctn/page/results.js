"use strict";
// Draws an answer. Users' words only ever become text nodes.

const byId = (id) => document.getElementById(id);
const nameOf = (speaker) => speaker ?? "Unnamed speaker";
const toneOf = (item) => item.label ?? "unscored";
const percent = (part) => `${100 * part}%`;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function signed(score) {
  const size = Math.abs(score).toFixed(1);
  return size === "0.0" ? size : (score < 0 ? "−" : "+") + size;
}

function clock(time) {
  if (time === null) return "";
  const whole = Math.floor(Math.max(0, time));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

const describe = (item) => (item.label ? `${item.label} ${signed(item.score)}` : "not scored");
const verdict = (item, text = describe(item)) => element("span", `verdict ${toneOf(item)}`, text);

function goTo(index) {
  document.querySelector(".sentence.current")?.classList.remove("current");
  const sentence = byId(`segment-${index}`);
  sentence.classList.add("current");
  sentence.focus({ preventScroll: true });
  sentence.scrollIntoView({ block: "nearest" });
}

// Where each segment lies, from 0 to 1: by time, or by its words where there are no times.
function layOut(segments) {
  const timed = segments.every((s) => s.start !== null) &&
    segments.some((s) => (s.end ?? s.start) !== segments[0].start);
  const words = segments.map((s) => s.text.split(/\s+/).length);
  let cursor = 0;
  const spans = segments.map((segment, index) => {
    // Sentences under one time stamp follow each other, at an ordinary pace of speech.
    const follows = !timed || (segment.end === null && segment.start === segments[index - 1]?.start);
    const start = follows ? cursor : segment.start;
    cursor = timed && segment.end !== null ? Math.max(start, segment.end) : start + words[index] / 3;
    return [start, cursor];
  });
  const first = spans.reduce((least, [start]) => Math.min(least, start), Infinity);
  const last = spans.reduce((most, [, end]) => Math.max(most, end), first);
  const scale = (time) => (time - first) / (last - first || 1);
  return {
    spans: spans.map((span) => span.map(scale)),
    ends: timed ? [clock(first), clock(last)] : ["start", "end"],
  };
}

function timeline(speaker, segments, indices, spans) {
  const track = element("div", "timeline");
  track.setAttribute("role", "toolbar");
  track.setAttribute("aria-label", `Timeline of ${nameOf(speaker)}. Arrow keys move along it.`);
  const bars = indices.map((index, place) => {
    const segment = segments[index];
    const [start, end] = spans[index];
    const bar = element("button", `bar ${toneOf(segment)}${segment.score > 0 ? " up" : ""}`);
    bar.title = `${clock(segment.start)} ${describe(segment)}: ${segment.text}`.trim();
    bar.tabIndex = place ? -1 : 0;
    bar.style.left = `min(${percent(start)}, 100% - 3px)`;
    bar.style.width = `calc(${percent(end - start)} - 1px)`;
    bar.style.height = percent(Math.abs(segment.score ?? 0) / 6);
    track.append(bar);
    return bar;
  });
  // A bar can be narrower than a finger, so a press anywhere on the track picks the nearest.
  track.addEventListener("click", (event) => {
    const box = track.getBoundingClientRect();
    const at = (event.clientX - box.left) / box.width;
    const distance = (index) => Math.max(spans[index][0] - at, at - spans[index][1], 0);
    const nearest = indices.reduce((best, index) => (distance(index) < distance(best) ? index : best));
    goTo(indices[bars.indexOf(event.target)] ?? nearest);
  });
  track.addEventListener("keydown", (event) => {
    const place = bars.indexOf(event.target);
    const steps = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: bars.length - 1 };
    const next = bars[steps[event.key]];
    if (!next) return;
    event.preventDefault();
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
  return track;
}

function momentItem(moment) {
  const button = element(
    "button", "moment",
    verdict(moment, signed(moment.score)),
    element("q", "", moment.text),
    element("span", "time", clock(moment.start)),
  );
  button.addEventListener("click", () => goTo(moment.segment));
  return element("li", "", button);
}

function speakerPanel(speaker, segments, indices, { spans, ends }) {
  const facts = Object.entries(speaker.shares ?? {})
    .map(([label, share]) => `${Math.round(100 * share)}% ${label}`);
  if (speaker.change !== null) {
    facts.push(`start ${signed(speaker.opening)}, end ${signed(speaker.closing)}`);
  }
  return element(
    "div", "speaker",
    element("h3", "", element("bdi", "", nameOf(speaker.speaker)), " ", verdict(speaker)),
    element("p", "quiet", facts.join(" · ")),
    timeline(speaker.speaker, segments, indices, spans),
    element("p", "axis time", ...ends.map((end) => element("span", "", end))),
    element("ul", "", ...speaker.moments.map(momentItem)),
  );
}

function drawTranscript(segments) {
  const list = byId("transcript");
  list.replaceChildren();
  let paragraph;
  segments.forEach((segment, index) => {
    if (segment.speaker === null || segment.speaker !== segments[index - 1]?.speaker) {
      paragraph = element("p");
      const name = element("b", "", element("bdi", "", segment.speaker ?? ""));
      list.append(element("li", "", name, element("span", "time", clock(segment.start)), paragraph));
    }
    const sentence = element("span", `sentence ${toneOf(segment)}`, segment.text);
    sentence.id = `segment-${index}`;
    sentence.tabIndex = -1;
    sentence.title = segment.error?.message ?? describe(segment);
    const spoken = segment.label === "neutral" ? "" : `(${describe(segment)})`;
    paragraph.append(sentence, element("span", "unseen", spoken), " ");
  });
}

function showAnswer(answer) {
  byId("error").textContent = answer.error?.message ?? "";
  byId("results").hidden = Boolean(answer.error);
  if (answer.error) return;
  const { segments, speakers } = answer;
  const skipped = Object.entries(answer.skipped)
    .map(([kind, count]) => `${kind.replace("_", " ")} ${count}`);
  byId("overall").replaceChildren("Overall ", verdict(answer));
  byId("about").textContent = [
    answer.source, answer.call, `read as ${answer.format}`, `model ${answer.model}`,
    skipped.length && `skipped: ${skipped.join(", ")}`,
  ].filter(Boolean).join(" · ");
  const indices = new Map(speakers.map(({ speaker }) => [speaker, []]));
  segments.forEach((segment, index) => indices.get(segment.speaker).push(index));
  const layout = layOut(segments);
  byId("speakers").replaceChildren();
  for (const speaker of speakers) {
    byId("speakers").append(speakerPanel(speaker, segments, indices.get(speaker.speaker), layout));
  }
  drawTranscript(segments);
}
