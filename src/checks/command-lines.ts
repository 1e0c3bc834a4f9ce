import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { commandsIn } from '../shell/commands.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject } from '../system/files.ts';
import { readUserJson } from '../system/user-json.ts';
import { RUNNERS } from './runners/index.ts';

/** Programs that start another, which one of their arguments names. */
const LAUNCHER =
  /^(npx|pnpx|bunx|npm|pnpm|yarn|bun|node|cross-env|dotenv|c8|nyc|xvfb-run|python[\d.]*|py|coverage|uvx?|poetry|pdm|pipenv|hatch|bundle|sh|bash)$/;
const LAUNCHER_WORD = /^(-.*|\w+=.*|run|exec|x|dlx)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const SCRIPT_RUNNER = /^(run-s|run-p|npm-run-all)$/;
const FOLDER_OPTION = /^(--prefix|--cwd|--dir|-C)(?:=(.*))?$/;
const MOST_WORDS = 100;

/**
 * The command lines that a check would start, as far as its text and the scripts of package.json files show. A program is
 * given without its folder and extension, and `npx jest -i` gives `jest -i`.
 */
export function commandLinesOf(check: Pick<Check, 'command' | 'cwd'>, root: string): string[] {
  const lines: string[] = [];
  const followed = new Set<string>();

  const followScript = (script: string, folder: string) => {
    const key = `${folder}\n${script}`;
    if (followed.has(key)) return;
    followed.add(key);

    for (const { program, args, cwd } of orUndefined(() => commandsIn(script, folder, {})) ?? [])
      followCommand([program, ...args].slice(0, MOST_WORDS), cwd ?? folder);
  };

  const followCommand = ([file = '', ...args]: string[], folder: string) => {
    const program = path.win32.basename(file).replace(/\.(exe|cmd|bat|[cm]?js)$/, '');
    const line = [program, ...args].join(' ');
    const named = SCRIPT_RUNNER.test(program) ? scriptsNamed(args, folder) : [];
    for (const script of named) followScript(script, folder);
    if (named.length > 0) return;
    if (!LAUNCHER.test(program) || startsRunner(line)) return void lines.push(line);

    const { rest, cwd } = afterOptions(args, folder);
    const isScript = PACKAGE_MANAGER.test(program) || args.includes('--run');
    const name = program === 'npm' && rest[0] === 't' ? 'test' : rest[0];
    const scripts = isScript ? scriptsNamed([`pre${name}`, `${name}`, `post${name}`], cwd) : [];
    for (const script of scripts) followScript(script, cwd);

    const startsNothing = program === 'npm' && !args.includes('exec');
    if (scripts.length > 0) return;
    if (rest.length === 0 || startsNothing) lines.push(line);
    else followCommand(rest, cwd);
  };

  followScript(check.command, path.resolve(root, check.cwd));
  return lines;
}

export function startsRunner(commandLine: string): boolean {
  return RUNNERS.some(({ command }) => command?.test(commandLine));
}

/** The arguments from the first one that names a program or script, and the folder in which that is run. */
function afterOptions(args: string[], folder: string): { rest: string[]; cwd: string } {
  const rest = [...args];
  let cwd = folder;
  while (LAUNCHER_WORD.test(rest[0] ?? '')) {
    const option = FOLDER_OPTION.exec(rest.shift() ?? '');
    if (option !== null) cwd = path.resolve(folder, option[2] ?? rest.shift() ?? '.');
  }
  return { rest, cwd };
}

/** A name may end in `*`, as npm-run-all allows. */
function scriptsNamed(names: string[], folder: string): string[] {
  const manifest = orUndefined(() => readUserJson(path.join(folder, 'package.json')))?.value;
  if (!isJsonObject(manifest) || !isJsonObject(manifest.scripts)) return [];

  const fits = (key: string, name: string) =>
    name.endsWith('*') ? key.startsWith(name.slice(0, name.indexOf('*'))) : key === name;
  return Object.entries(manifest.scripts).flatMap(([key, script]) =>
    typeof script === 'string' && names.some((name) => fits(key, name)) ? [script] : [],
  );
}
