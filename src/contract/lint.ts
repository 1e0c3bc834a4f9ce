import path from 'node:path';
import { splitScript } from '../checks/script.ts';
import { type Notice, noticesFrom } from '../system/errors.ts';
import type { Contract } from './contract.ts';
import { entriesOf, fitToWorkspace, matchesSomething, spelledOut } from './fit.ts';
import { suggestKey } from './keys.ts';
import { outlineOf } from './markdown.ts';
import { isUnusualPath } from './path-readings.ts';
import { powerShellAdvice } from './powershell-advice.ts';
import { quoted } from './problems.ts';

/** What `validate` has to say beyond the contract's own warnings. */
export async function lintContract(contract: Contract, workspace: string): Promise<Notice[]> {
  const { scope, outOfScope } = fitToWorkspace(contract, workspace);
  const notices = scope
    .filter((entry) => !matchesSomething(entry, workspace))
    .map((entry) => ({
      code: 'SCOPE_MATCHES_NOTHING',
      message: `The scope entry ${spelledOut(entry)} matches nothing in the workspace. Unless the task creates it, check its spelling.`,
    }));
  notices.push(...lintProtection('out_of_scope', outOfScope, workspace));

  if (!outlineOf(contract.body).sections.get('contextBoundaries')?.length) {
    notices.push({
      code: 'NO_CONTEXT_BOUNDARIES',
      message:
        'The contract sets no context boundaries. Say what to read, and what not, under "## Context Boundaries".',
    });
  }
  return [...notices, ...checkAdvice(contract), ...powerShellAdvice(contract)];
}

/** The entries of a protecting list that match nothing, and look like a slip rather than like `dist` before a build. */
export function lintProtection(key: string, entries: readonly string[], workspace: string): Notice[] {
  return entries
    .filter((entry) => !matchesSomething(entry, workspace) && looksLikeSlip(entry, workspace))
    .map((entry) => ({
      code: 'PROTECTS_NOTHING',
      message: `The ${key} entry ${spelledOut(entry)} matches nothing in the workspace. Check its spelling, and write it from the workspace root: "*.ts" is the root only, and "**/*.ts" any depth.`,
    }));
}

function looksLikeSlip(entry: string, workspace: string): boolean {
  const isFileName = /^[^*?]*[^/*?]\.[a-z]\w*$/i.test(entry) && !path.posix.basename(entry).startsWith('.');
  if (isFileName || isUnusualPath(entry) || matchesSomething(`**/${entry}`, workspace)) return true;

  const names = entry.split('/');
  const missing = names.findIndex((_, index) => !matchesSomething(names.slice(0, index + 1).join('/'), workspace));
  const known = entriesOf(path.join(workspace, ...names.slice(0, missing))).map(({ name }) => name);
  return suggestKey(names[missing] ?? '', { known }) !== undefined || /(^|\/)\.\*/.test(entry);
}

function checkAdvice({ checks }: Contract): Notice[] {
  const piped = checks.find(
    ({ command }) => /[^|]\|\s*(?:tail|head|tee|cat)\b/.test(command) && !command.includes('pipefail'),
  );
  const chained = checks.find(({ command }) => losesStatusAtSemicolon(command));

  return noticesFrom({
    CHECK_HIDES_FAILURE: piped
      ? `The check ${quoted(piped.command)} passes or fails by the last command of its pipe. Drop the pipe: agentctl keeps the output.`
      : chained &&
        `The check ${quoted(chained.command)} passes or fails by what follows its last ";". Join the commands with "&&", or list each.`,
  });
}

/** A script of several lines stops at its first failure, but a single line is run as it is. */
function losesStatusAtSemicolon(command: string): boolean {
  const [line, ...others] = splitScript(command).filter(({ syntax }) => syntax !== '');
  if (line === undefined || others.length > 0 || /\$\?|[{(]|\b(set|if|for|while|until|case)\b/.test(command))
    return false;

  const earlier = line.syntax.replace(/;$/, '').split(';').slice(0, -1);
  return earlier.some((part) => !/^\s*(?:(?:cd|echo|printf|export|source|\.|rm|mkdir|sleep)\s|\w+=\S*$)/.test(part));
}
