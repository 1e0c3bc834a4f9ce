// What can be read from the package that `BIN` belongs to, with no command run.
import fs from 'node:fs';
import path from 'node:path';
import { BIN } from '../support/sandbox.js';

export const PACKAGE = path.resolve(BIN, '../..');

const readJson = (file) => JSON.parse(fs.readFileSync(path.join(PACKAGE, file), 'utf8'));
export const manifest = readJson('package.json');
export const schemaOf = (name) => readJson(`schemas/${name}.schema.json`);

/** Words in capitals that are not agentctl's codes: variables, the system's codes, git's words, the YAML parser's codes, and headings. */
const OTHER_WORDS = [
  /^(AGENTCTL|ANTHROPIC|CLAUDE|CODEX|GEMINI|GOOGLE|LONGRUN|NODE|OPENAI|OPENCODE|SCT|XDG|LC|INIT)_/,
  /^GIT_(?!FAILED$|CONFIG_CHANGED$)|_(HEAD|PROXY)$/,
  /^(BAD_DQ_ESCAPE|MISSING_CHAR|TAB_AS_INDENT)$|_IMPLICIT_KEY$/,
  /^(?!(AUTH|CANCELLED|DEADLINE|IDLE|INTERNAL|INTERRUPTED|STAGNANT|STOPPED|UNREACHABLE|USAGE)$)[A-Z]+$/,
];

/** Most errors and warnings are too rare to provoke one by one, so their codes are looked for in the built program. */
export const wordsOfBuild = () => wordsIn('dist', /\.[cm]?js$/);

/** Those words less the bundled libraries' own, and less what is no code. Only pinning needs the source. */
export function onlyCodes(words) {
  const ours = new Set(wordsIn('src', /\.ts$/));
  return words.filter((word) => ours.has(word) && !OTHER_WORDS.some((pattern) => pattern.test(word)));
}

/** Words in capitals that stand as a whole string, or as the key of a table. */
function wordsIn(folder, ending) {
  return fs
    .readdirSync(path.join(PACKAGE, folder), { recursive: true })
    .filter((file) => ending.test(file))
    .map((file) => fs.readFileSync(path.join(PACKAGE, folder, file), 'utf8'))
    .flatMap((text) => text.match(/(?<=["'])[A-Z][A-Z_]{2,}(?=["'])|(?<=[{,]\s*|^\s*)[A-Z][A-Z_]{2,}(?=:)/gm) ?? []);
}
