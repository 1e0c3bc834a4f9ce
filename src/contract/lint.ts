import path from 'node:path';
import { entriesOf } from '../shell/expand-paths.ts';
import { commandLines } from '../shell/lines.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { isFile } from '../system/paths.ts';
import type { Contract } from './contract.ts';
import { outlineOf } from './markdown.ts';
import { powerShellAdvice } from './powershell-advice.ts';
import { quoted } from './problems.ts';
import { suggestKey } from './read-mapping.ts';
import { isUnusualPath, matchesSomething, quotedVisibly, respellContractPaths } from './respell-paths.ts';

/** The warnings that only `validate` gives, besides those from parsing the contract. */
export async function lintContract(contract: Contract, workspace: string): Promise<Warning[]> {
  const { scope, outOfScope } = respellContractPaths(contract, workspace);
  const unmatched = scope
    .filter((entry) => !matchesSomething(entry, workspace))
    .map((entry) => ({
      code: 'SCOPE_MATCHES_NOTHING',
      message: `The scope entry ${quotedVisibly(entry)} matches nothing in the workspace. Unless the task creates it, check its spelling.`,
    }));
  const unprotected = lintProtection('out_of_scope', outOfScope, workspace);
  const unbounded = warningsFrom({
    NO_CONTEXT_BOUNDARIES:
      !outlineOf(contract.body).sections.get('contextBoundaries')?.length &&
      'The contract sets no context boundaries. Say where to start reading, under "## Context Boundaries".',
  });
  return [...unmatched, ...unprotected, ...unbounded, ...hiddenFailureAdvice(contract), ...powerShellAdvice(contract)];
}

/** Warns of the entries of a list such as `out_of_scope` that match nothing and look mistyped, unlike `dist` before a build. */
export function lintProtection(key: string, entries: readonly string[], workspace: string): Warning[] {
  return entries
    .filter((entry) => !matchesSomething(entry, workspace) && looksLikeTypo(entry, workspace))
    .map((entry) => ({
      code: 'PROTECTS_NOTHING',
      message: `The ${key} entry ${quotedVisibly(entry)} matches nothing in the workspace. Check its spelling, and write it from the workspace root: "*.ts" is the root only, and "**/*.ts" any depth.`,
    }));
}

function looksLikeTypo(entry: string, workspace: string): boolean {
  const isFileName = /^[^*?]*[^/*?]\.[a-z]\w*$/i.test(entry) && !path.posix.basename(entry).startsWith('.');
  if (isFileName || isUnusualPath(entry) || matchesSomething(`**/${entry}`, workspace)) return true;

  const names = entry.split('/');
  const missing = names.findIndex((_, index) => !matchesSomething(names.slice(0, index + 1).join('/'), workspace));
  const name = names[missing] ?? '';
  const parent = path.join(workspace, ...names.slice(0, missing));
  const known = entriesOf(parent).map((child) => child.name);
  // In a linked worktree, `.git` is a file.
  if ((isFile(parent) && path.basename(parent) !== '.git') || known.some((file) => isStemOf(file, name))) return true;

  return suggestKey(name, { known }) !== undefined || /(^|\/)\.\*/.test(entry);
}

/** Whether `name` is `file` without its extension. `build` beside `build.gradle` and `.env` beside `.env.example` are no typos. */
function isStemOf(file: string, name: string): boolean {
  return path.parse(file).name === name && !/^(\..*|build|dist|coverage)$/.test(name);
}

const CHECKS_SOMETHING =
  /\b(?:tests?|lint|check|typecheck|build|tsc|jest|vitest|mocha|pytest|eslint|ruff|mypy|grep|diff)(?![\w/.])/;
const KEEPS_RUNNING = /serve|start|watch|preview|\bdev\b/i;

const HIDDEN_FAILURES: [applies: (command: string) => boolean, advice: string][] = [
  [hidesInPipe, 'passes or fails by the last command of its pipe. Drop the pipe: agentctl keeps the output.'],
  [hidesAtSemicolon, 'passes or fails by what follows its last ";". Join the commands with "&&", or list each.'],
  [hidesInBackground, 'ignores the result of the command before its "&". Join the commands with "&&", or list each.'],
];

/** Warns of checks that can pass although one of their commands fails. */
function hiddenFailureAdvice({ checks }: Contract): Warning[] {
  return HIDDEN_FAILURES.flatMap(([applies, advice]) => {
    const check = checks.find(({ command }) => applies(command));
    return check ? [{ code: 'CHECK_HIDES_FAILURE', message: `The check ${quoted(check.command)} ${advice}` }] : [];
  });
}

function hidesInPipe(command: string): boolean {
  return /[^|]\|\s*(?:tail|head|tee|cat)\b/.test(command) && !command.includes('pipefail');
}

/** A script of several lines stops at its first failure, but a single line is run as it is. */
function hidesAtSemicolon(command: string): boolean {
  const [line, ...others] = commandLines(command);
  if (line === undefined || others.length > 0 || /\$\?|[{(]|\b(set|if|for|while|until|case)\b/.test(command))
    return false;

  const earlier = line.syntax.replace(/;$/, '').split(';').slice(0, -1);
  return earlier.some((part) => !/^\s*(?:(?:cd|echo|printf|export|source|\.|rm|mkdir|sleep)\s|\w+=\S*$)/.test(part));
}

/** A server that is started for a test has no result to lose, and `wait $!` fetches one. A bare `wait` does not. */
function hidesInBackground(command: string): boolean {
  if (/\bwait +[-"$%]/.test(command)) return false;

  return commandLines(command)
    .flatMap(({ syntax }) => syntax.split(/(?<![&|<>])&(?![&>])/).slice(0, -1))
    .map((before) => before.split(/;|&&/).at(-1) ?? '')
    .some((background) => CHECKS_SOMETHING.test(background) && !KEEPS_RUNNING.test(background));
}
