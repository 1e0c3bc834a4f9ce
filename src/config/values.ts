/* Schemas for the values that only the configuration has. JSON has already turned their backslashes into escapes. */

import os from 'node:os';
import * as z from 'zod';
import { flawOfEscapedCommand } from '../contract/command-flaws.ts';
import { LONGEST_TIMEOUT_SECONDS } from '../contract/contract.ts';
import { flawOfArgumentEscapes, flawOfPathEscapes } from '../contract/escapes.ts';
import { type Flaw, quoted } from '../contract/problems.ts';
import { quotedVisibly, withoutQuotes } from '../contract/respell-paths.ts';
import { listOf, separatedListOf, text, toNumber, withFlawCheck, workspacePath } from '../contract/values.ts';

export const shellCommands = listOf(withFlawCheck(flawOfEscapedCommand, text('a shell command')));

export const folder = withFlawCheck(flawOfFolder, text("a folder's path")).overwrite((typed) =>
  typed
    .trim()
    .replace(/^~(?=[\\/]|$)/, () => os.homedir())
    .replaceAll('\\', '/'),
);

const withoutNul = z.string({ error: 'a string' }).regex(/^[^\0]*$/, { error: 'a string without NUL characters' });

/** A program, one of its arguments, or the value of a variable. */
export const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  withFlawCheck(flawOfWord, withoutNul),
);

export const programArguments = z.preprocess((value, context) => {
  if (typeof value === 'string' && /^--?[\w-]+ +\S/.test(value)) {
    const message = 'a string is one argument, and is not split at spaces';
    context.addIssue({ code: 'custom', message, params: { fix: 'Write a list, such as ["--model", "small"].' } });
  }
  return value;
}, listOf(word));

export const variableNames = separatedListOf(withFlawCheck(flawOfVariableName, text("a variable's name")));

export function flawOfWord(typed: string): Flaw | null {
  if (!/^-?[\u2010-\u2015\u2212\uFF0D]-?[a-z][\w-]*(=|$)/i.test(typed)) return flawOfArgumentEscapes(typed);
  return { message: 'an option starts with a typographic dash', fix: 'Type "-" or "--".' };
}

function flawOfFolder(typed: string): Flaw | null {
  const bare = withoutQuotes(typed.slice(0, 4096));
  if (bare === typed.slice(0, 4096).trim()) return flawOfPathEscapes(typed);
  const message = `${quotedVisibly(typed)} has quotes or invisible characters in its name`;
  return { message, fix: `Write ${quoted(bare)}.` };
}

function flawOfVariableName(name: string): Flaw | null {
  if (!/[\s$;“”‘’\p{Cf}]/u.test(name)) return null;
  const message = `${quotedVisibly(name)} is not a variable's name`;
  return { message, fix: 'Write a list of names, such as ["A", "B"].' };
}

export function seconds(least: number) {
  const error = `a number of seconds from ${least} to ${LONGEST_TIMEOUT_SECONDS}`;
  return z.preprocess(toNumber, z.number({ error }).min(least, { error }).max(LONGEST_TIMEOUT_SECONDS, { error }));
}

export const workerName = text("a worker's name").trim().toLowerCase();
export const workerNames = separatedListOf(workerName);

export const paths = listOf(workspacePath);

export const commitTemplate = withFlawCheck(flawOfCommitTemplate, text('a commit message, such as "fix: {title}"'));

function flawOfCommitTemplate(template: string): Flaw | null {
  const unknown = /\{(?!(?:title|task|type)\})[\w ]+\}/.exec(template)?.[0];
  return unknown ? { message: `${quoted(unknown)} is not a placeholder`, fix: 'Use {title}, {task} or {type}.' } : null;
}
