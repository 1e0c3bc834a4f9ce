import { isDeepStrictEqual } from 'node:util';
import { pathMatcher } from '../../contract/scope.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { isJsonObject, parseUserJson } from '../../system/user-json.ts';
import { type Answer, type AnswerReading, emptyAnswer } from '../../workers/answer/answer.ts';
import { fetchContents } from '../../workspace/patch.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../../workspace/restore-files.ts';
import { compareSnapshots } from '../../workspace/snapshot/compare.ts';
import { readObject } from '../../workspace/snapshot/objects.ts';
import { type Change, type FileState, pathsOf, reversed, type Snapshot } from '../../workspace/snapshot/snapshot.ts';
import type { StateFiles } from '../plan.ts';

const LARGEST_READ = 8 * 1024 * 1024;

export interface StateOutcome {
  touched: string[];
  /** How the worker broke the rule, if it did. */
  breach: string | null;
  /** Those of its own fields that it changed. */
  report: Record<string, unknown>;
}

/**
 * Applies a flow's rule to its state files, and puts all of them back. What the worker may write there is a claim like
 * any other, so it is taken as a report: only the flow writes it down, once it has been checked.
 */
export async function settleStateFiles(
  { patterns, entry }: StateFiles,
  before: Snapshot,
  now: Snapshot,
): Promise<StateOutcome> {
  const isState = pathMatcher(patterns);
  const changes = compareSnapshots(before, now).filter(({ path }) => isState(path));
  await fetchContents(changes, before);

  const own = changes.find(({ path }) => path === entry.file);
  const report = own === undefined ? {} : reportIn(own, entry);
  const others = pathsOf(changes.filter((change) => change !== own));

  const undoing = changes.map(reversed).filter(isRestorable);
  restoreFiles(
    now,
    undoing.filter((change) => obstaclesTo(now, [change]).length === 0),
  );

  const breaches = [
    others.length > 0 && `The worker changed ${listSome(others)}, which only agentctl may.`,
    report === null &&
      `In ${entry.file} the worker may set only ${entry.fields.join(', ')} of ${entry.key} ${entry.id}.`,
  ].filter(Boolean);
  return {
    touched: pathsOf(changes),
    breach: breaches.length > 0 ? `${breaches.join(' ')} That has been put back.` : null,
    report: report ?? {},
  };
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
function reportIn({ before, after }: Change, entry: StateFiles['entry']): StateOutcome['report'] | null {
  const [was, is] = [split(before, entry), split(after, entry)];
  if (was === null || is === null || !isDeepStrictEqual(was.rest, is.rest)) return null;
  return Object.fromEntries(
    Object.entries(is.own).filter(([field, value]) => !isDeepStrictEqual(value, was.own[field])),
  );
}

function split(state: FileState | null, { file, list, key, id, fields }: StateFiles['entry']) {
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
