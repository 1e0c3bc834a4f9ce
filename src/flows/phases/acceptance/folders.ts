import path from 'node:path';
import type { Flaw } from '../../../contract/problems.ts';
import { type ScriptLine, splitScript } from '../../../shell/lines.ts';

/* People write each `cd` of a block as if from the project's root, though in one script the first would still hold. */

const LEADING_CD = /^cd +("[^"$]+"|'[^']+'|[^\s;&|$~"']+) *(&&|;|$)/;
const ANY_CD = /(?:^|[;&|{] *|\b(?:then|do|else) )(?:cd|pushd|popd)\b/g;
const SETS_VARIABLE = /(?:^|[;&] *)(?:export |source |\. |\w+=\S* *(?:$|[;&]))/;

/** The scripts that do what the block means, or why that cannot be told. */
export function scriptsFromRoot(script: string): string[] | Flaw {
  const lines = splitScript(script);
  const commands = lines.filter(({ command }) => command !== '');
  const moves = commands.filter((line) => countCds(line) > 0);
  const isPlain = (line: ScriptLine) => countCds(line) === 1 && /^(?!\.\.|[/-]|\w:)./.test(folderOf(line) ?? '');
  const folders = commands.flatMap((line) => folderOf({ ...line, command: line.command.replace(/^\( */, '') }) ?? []);
  const isRepeated = new Set(folders).size < folders.length;
  // A block that goes back by itself, or to a folder that only running it would tell, means what it says.
  if (moves.length < (isRepeated ? 1 : 2) || !moves.every(isPlain)) return [script];
  if (moves.some(({ command }) => LEADING_CD.exec(command)?.[2] !== '&&')) return [withWaysBack(lines)];

  const setsVariables = moves.some(({ syntax }) => SETS_VARIABLE.test(syntax));
  if (moves.length === commands.length)
    return setsVariables ? [withWaysBack(lines)] : moves.map(({ command }) => command);

  // Whoever repeats a `cd` takes every line to start in the root.
  const later = commands.slice(commands.findIndex((line) => moves.includes(line)));
  if (!setsVariables && (isRepeated || later.length === moves.length))
    return [
      lines
        .map((line) => (moves.includes(line) ? inSubshell(line) : line.source))
        .join('')
        .trim(),
    ];

  const message = 'some lines start with "cd" and others do not, so it is not clear in which folder those run';
  return {
    message,
    fix: 'Put each line with a "cd" in brackets, as in (cd web && npm test). The others then run in the root.',
  };
}

/** A here-document's last line must stand alone. */
function inSubshell({ command }: ScriptLine): string {
  return command.includes('\n') ? `(${command}\n)\n` : `(${command})\n`;
}

function countCds({ syntax }: ScriptLine): number {
  return syntax.replace(/\([^()]*\)/g, '').match(ANY_CD)?.length ?? 0;
}

function folderOf({ command }: ScriptLine): string | undefined {
  return LEADING_CD.exec(command)?.[1]?.replace(/^["']|["']$/g, '');
}

/** Goes back to the root before each later `cd`. One that stands alone and names a new folder may mean a subfolder. */
function withWaysBack(lines: ScriptLine[]): string {
  const visited = new Set<string | undefined>();

  const rewritten = lines.map((line) => {
    const [, typed, operator] = LEADING_CD.exec(line.command) ?? [];
    if (typed === undefined) return line.source;

    const [top] = path.posix.normalize(folderOf(line) ?? '').split('/');
    const mayBeBelow = operator !== '&&' && !visited.has(top);
    const wayBack = visited.size === 0 ? '' : `${mayBeBelow ? `[ -d ${typed} ] || ` : ''}cd "$project_root"\n`;
    visited.add(top);
    return wayBack + line.source;
  });
  return `project_root=$PWD\n${rewritten.join('')}`;
}
