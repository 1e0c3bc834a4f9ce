import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { checkAtRoot, discoverChecks, type ProjectChecks } from '../../checks/discover.ts';
import { CONFIG_FILE, type Config } from '../../config/config.ts';
import { decodeText } from '../../system/decode.ts';
import { AgentctlError, hasErrorCode } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { isFolder, isWithin, realPath } from '../../system/paths.ts';
import { fenced, listSome, oneLine } from '../../system/text.ts';

const USUAL_READING = ['AGENTS.md', 'CLAUDE.md', 'docs/HARNESS*.md'];
const MOST_INLINED_BYTES = 80_000;
const MOST_NAMED = 200;

/** What validates the whole project after each step. */
export function projectChecks(root: string, { phases }: Pick<Config, 'phases'>): ProjectChecks {
  if (phases.validate === null) return discoverChecks(root);
  return { source: CONFIG_FILE, checks: phases.validate.map(checkAtRoot) };
}

/** A Markdown section with the project's rules, or nothing if it has none. The files in `leftOut` are not quoted. */
export async function requiredReading(root: string, { phases }: Pick<Config, 'phases'>, leftOut: string[] = []) {
  const inlined = new Map<string, string>();
  const named: string[] = [];
  let room = MOST_INLINED_BYTES;

  for (const file of await readingList(root, [...USUAL_READING, ...phases.reading])) {
    if (leftOut.some((other) => realPath(path.join(root, other)) === realPath(path.join(root, file)))) continue;

    const text = textWithin(path.join(root, file), room);
    if (text === undefined) {
      named.push(`\`${oneLine(file)}\``);
    } else if (text.trim() !== '' && !inlined.has(text)) {
      inlined.set(text, `### ${oneLine(file)}\n\n${fenced(text, file.endsWith('.md') ? 'markdown' : 'text')}`);
      room -= Buffer.byteLength(text) + file.length;
    }
  }

  const parts = [...inlined.values()];
  if (named.length > 0) parts.push(`Read these too, in the workspace: ${listSome(named, MOST_NAMED)}.`);
  return parts.length === 0 ? '' : ['## Required reading', ...parts].join('\n\n');
}

/** Each file once, by where it really is: `CLAUDE.md` is often a link to `AGENTS.md`. */
async function readingList(root: string, patterns: string[]): Promise<string[]> {
  const files = new Map<string, string>();

  for (const file of (await Promise.all(patterns.map((pattern) => matchesOf(root, pattern)))).flat()) {
    const real = realPath(path.join(root, file));
    const isSecret = [file, real].some((name) => /^\.env($|\.|rc$)|\.env$/i.test(path.basename(name)));
    const isFile = isWithin(realPath(root), real) && ifPresent(() => fs.lstatSync(real))?.isFile();
    if (isFile && !isSecret && !files.has(real)) files.set(real, file);
  }
  return [...files.values()];
}

async function matchesOf(root: string, pattern: string): Promise<string[]> {
  const literal = path.join(root, pattern);
  if (fs.existsSync(literal) && !isFolder(literal)) return [pattern];

  const glob = isFolder(literal) ? `${fastGlob.posix.escapePath(pattern)}/**` : pattern;
  const options = { cwd: root, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  return (await fastGlob(glob, { ...options, ignore: ['**/node_modules/**', '**/.git/**'] })).sort();
}

/** Undefined for a file that is too large, or cannot be read as text. */
function textWithin(file: string, room: number): string | undefined {
  try {
    return fs.statSync(file).size > room ? undefined : decodeText(fs.readFileSync(file), file);
  } catch (error) {
    if (error instanceof AgentctlError || hasErrorCode(error, 'EACCES')) return undefined;
    throw error;
  }
}
