import { isDeepStrictEqual } from 'node:util';
import { pathMatcher } from '../contract/scope.ts';
import { flawOfPage } from '../notebook/format.ts';
import type { StateEntry, StateFiles } from '../runs/plan.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { readObject } from '../snapshot/objects.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../snapshot/restore-files.ts';
import { type Change, type FileState, isLink, pathsOf, reversed, type Snapshot } from '../snapshot/snapshot.ts';
import { type Notice, noticesFrom } from '../system/errors.ts';
import { listSome, oneLine } from '../system/text.ts';
import { isJsonObject, parseUserJson } from '../system/user-json.ts';
import { type Answer, type AnswerReading, emptyAnswer } from '../workers/answer/answer.ts';

const LARGEST_READ = 8 * 1024 * 1024;

export interface StateOutcome {
  touched: string[];
  /** How the worker broke the rule, if it did. */
  breach: string | null;
  /** Those of its own fields that it changed. */
  report: Record<string, unknown>;
  warnings: Notice[];
}

interface Ruling {
  putBack: Change[];
  breaches: string[];
  report: StateOutcome['report'];
}

/** Applies a flow's rule to its state files, and puts back what may not stay. `copies` is a folder for what that was. */
export async function settleStateFiles(
  rule: StateFiles,
  before: Snapshot,
  now: Snapshot,
  copies: string,
): Promise<StateOutcome> {
  const isState = pathMatcher(rule.patterns);
  const changes = compareSnapshots(before, now).filter(({ path }) => isState(path));
  await fetchContents(changes, before);

  const { putBack, breaches, report } =
    'entry' in rule ? ruleOnEntry(changes, rule.entry) : ruleOnNotebook(changes, rule.notebook.objective);
  const undoing = putBack.map(reversed).filter(isRestorable);
  // The edit may have been a person's.
  const kept = breaches.length > 0 ? undoing.map(reversed).filter(({ after }) => after !== null) : [];
  restoreFiles({ workspace: copies, hooksFolder: null }, kept);
  restoreFiles(
    now,
    undoing.filter((change) => obstaclesTo(now, [change]).length === 0),
  );

  const breach = breaches.length > 0 ? `${breaches.slice(0, 10).join(' ')} That has been put back.` : null;
  const warnings = noticesFrom({
    STATE_PUT_BACK:
      kept.length > 0 &&
      `These changed during the run, and were put back: ${listSome(pathsOf(kept))}. If the edit was yours, a copy is in ${copies}`,
  });
  return { touched: pathsOf(changes), breach, report, warnings };
}

/** What the worker may write is a claim like any other: only the flow writes it down, once it has been checked. */
function ruleOnEntry(changes: Change[], entry: StateEntry): Ruling {
  const own = changes.find(({ path }) => path === entry.file);
  const report = own === undefined ? {} : reportIn(own, entry);
  const others = pathsOf(changes.filter((change) => change !== own));

  const breaches = [
    others.length > 0 && `The worker changed ${listSome(others)}, which only agentctl may.`,
    report === null &&
      `In ${entry.file} the worker may set only ${entry.fields.join(', ')} of ${entry.key} ${entry.id}.`,
  ].filter((breach) => breach !== false);
  return { putBack: changes, breaches, report: report ?? {} };
}

/** Good notes stay. Along with a broken page, whatever else was deleted from the folder comes back. */
function ruleOnNotebook(changes: Change[], objective: string): Ruling {
  const flawOf = ({ path, after }: Change) =>
    flawOfPage(path, after === null || isLink(after) ? undefined : readObject(after, LARGEST_READ), objective);
  const flaws = new Map(changes.map((change) => [change, change.before === null ? null : flawOf(change)]));

  const breaches = [...flaws.values()].filter((flaw) => flaw !== null);
  const putBack = changes.filter((change) => flaws.get(change) || (breaches.length > 0 && change.after === null));
  return { putBack, breaches, report: {} };
}

/** The worse of what the worker said in its answer and in the state file. Either is enough by itself. */
export function withReport(reading: AnswerReading | null, report: StateOutcome['report']): AnswerReading | null {
  const text = (field: string) => (typeof report[field] === 'string' ? oneLine(report[field], 2000) : '');
  const statuses: Record<string, Answer['status']> = { completed: 'done', error: 'failed', blocked: 'blocked' };
  const reported = Object.entries(statuses).find(([word]) => word === text('status').toLowerCase())?.[1];
  if (reading === null || reported === undefined) return reading;

  const { answer } = reading;
  const isOnlyReport = reading.mismatch !== null && answer.modifiedFiles === null;
  const words = { done: text('summary'), failed: text('error_message'), blocked: text('blocked_reason') }[reported];
  if (!isOnlyReport && answer.status !== 'done') return reading;

  const status = reported === 'done' ? answer.status : reported;
  const base = isOnlyReport ? emptyAnswer() : answer;
  return {
    ...reading,
    answer: { ...base, status, summary: words || answer.summary },
    mismatch: isOnlyReport ? null : reading.mismatch,
  };
}

/** Null if anything but those fields differs. Layout and key order are not held against the worker. */
function reportIn({ before, after }: Change, entry: StateEntry): StateOutcome['report'] | null {
  const [was, is] = [split(before, entry), split(after, entry)];
  if (was === null || is === null || !isDeepStrictEqual(was.rest, is.rest)) return null;
  return Object.fromEntries(
    Object.entries(is.own).filter(([field, value]) => !isDeepStrictEqual(value, was.own[field])),
  );
}

function split(state: FileState | null, { file, list, key, id, fields }: StateEntry) {
  const rest = parsed(state, file);
  const items = isJsonObject(rest) ? rest[list] : undefined;
  const item = Array.isArray(items)
    ? items.find((candidate) => isJsonObject(candidate) && String(candidate[key]) === id)
    : undefined;
  if (!isJsonObject(item)) return null;

  const own = Object.fromEntries(fields.map((field) => [field, item[field]]));
  for (const field of fields) delete item[field];
  return { own, rest };
}

function parsed(state: FileState | null, file: string): unknown {
  try {
    const bytes = readObject(state, LARGEST_READ);
    return bytes && parseUserJson(bytes, file)?.value;
  } catch {
    return undefined;
  }
}
