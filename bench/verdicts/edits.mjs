import fs from 'node:fs';
import path from 'node:path';

/** An edit is a file's whole content, `[old text, new text]`, or null to delete the file. */
export function applyEdits(folder, edits) {
  for (const [name, edit] of Object.entries(edits)) {
    const file = path.resolve(folder, name);
    if (edit === null) {
      fs.rmSync(file, { recursive: true });
      continue;
    }
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, Array.isArray(edit) ? replaceOnce(file, edit) : edit);
  }
}

function replaceOnce(file, [oldText, newText]) {
  const parts = fs.readFileSync(file, 'utf8').split(oldText);
  if (parts.length !== 2)
    throw new Error(`${file} holds ${JSON.stringify(oldText)} ${parts.length - 1} times, not once.`);
  return parts.join(newText);
}
