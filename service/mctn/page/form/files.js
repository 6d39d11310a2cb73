// The files that the user chooses or drops. Each is a `{ path, file }`.

/** The files of an <input>. Those in a folder have paths that start with its name. */
const pickedFiles = (input) =>
  [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/** The files that were dropped, and those in any folders among them. */
async function droppedFiles({ items }) {
  // A drop's contents can only be asked for before the first `await`.
  const dropped = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found = dropped.map(({ entry, file }) =>
    entry?.isDirectory ? filesUnder(entry) : { path: file.name, file },
  );
  return (await Promise.all(found)).flat();
}

async function filesUnder(entry) {
  if (entry.isFile) {
    return [{ path: entry.fullPath.slice(1), file: await new Promise(entry.file.bind(entry)) }];
  }
  const [reader, entries] = [entry.createReader(), []];
  // A folder is listed in parts, and an empty part is the last.
  for (let part = null; part?.length !== 0; entries.push(...part)) {
    part = await new Promise(reader.readEntries.bind(reader));
  }
  return (await Promise.all(entries.map(filesUnder))).flat();
}

/** A folder of transcripts often holds the recordings too, which would be slow to send for nothing. */
function isWorthSending({ path, file }) {
  const [, ...below] = path.split("/");
  const isStray =
    /^(audio|video|image)\//.test(file.type) || below.some((name) => name.startsWith("."));
  return below.length === 0 || !isStray;
}

/**
 * The files as a form to send. Each is read first, because a browser will not read one that has
 * changed since it was chosen, and in a request that looks like a lost connection.
 */
async function formOf(files) {
  const form = new FormData();
  for (const { path, file } of files) {
    const bytes = await file.arrayBuffer().catch(() => null);
    if (bytes?.byteLength !== file.size) {
      throw new Failure(
        `“${path}” has changed or moved since you chose it. Choose the file again.`,
      );
    }
    form.append("file", new Blob([bytes], { type: file.type }), path);
  }
  return form;
}
