import { isDeepStrictEqual } from 'node:util';
import type { StateFileRuling } from '../job/job.ts';
import type { StateEntry, StateFiles } from '../job/plan.ts';
import { flawOfPage } from '../notebook/format.ts';
import { readObject } from '../snapshot/objects.ts';
import { type Change, type FileState, isLink, pathsOf } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { isJsonObject } from '../system/files.ts';
import { listSome, oneLine } from '../system/text.ts';
import { parseUserJson } from '../system/user-json.ts';
import { type Answer, type AnswerReading, emptyAnswer } from '../workers/answer/answer.ts';

const LARGEST_READ = 8 * 1024 * 1024;

/** The fields of its own entry that a worker changed. */
type Report = Record<string, unknown>;

/** Decides which changes to a flow's state files may stay: those of a phase's index, or of a long run's notebook. */
export function judgeStateFiles(rule: StateFiles, changes: Change[]): StateFileRuling {
  return 'entry' in rule ? ruleOnEntry(changes, rule.entry) : ruleOnNotebook(changes, rule.notebook.objective);
}

/** What the worker writes in its entry is only a claim. It is read and put back, and the flow records what was checked. */
function ruleOnEntry(changes: Change[], entry: StateEntry): StateFileRuling {
  const own = changes.find(({ path }) => path === entry.file);
  const report = own === undefined ? {} : reportIn(own, entry);
  const others = pathsOf(changes.filter((change) => change !== own));

  const breaches = [
    others.length > 0 && `The worker changed ${listSome(others)}, which only agentctl may.`,
    report === null &&
      `In ${entry.file} the worker may set only ${entry.fields.join(', ')} of ${entry.key} ${entry.id}.`,
  ].filter((breach) => breach !== false);
  return { putBack: changes, breaches, completeAnswer: (reading) => withReport(reading, report ?? {}) };
}

/** Valid pages stay. An invalid one is put back, and then so is whatever else was deleted from the folder. */
function ruleOnNotebook(changes: Change[], objective: string): StateFileRuling {
  const flawOf = ({ path, after }: Change) =>
    flawOfPage(path, after === null || isLink(after) ? undefined : readObject(after, LARGEST_READ), objective);
  const flaws = new Map(changes.map((change) => [change, change.before === null ? null : flawOf(change)]));

  const breaches = [...flaws.values()].filter((flaw) => flaw !== null);
  const putBack = changes.filter((change) => flaws.get(change) || (breaches.length > 0 && change.after === null));
  return { putBack, breaches };
}

/** The worse of what the worker said in its answer and in the state file. Either is enough by itself. */
function withReport(reading: AnswerReading, report: Report): AnswerReading {
  const text = (field: string) => (typeof report[field] === 'string' ? oneLine(report[field], 2000) : '');
  const statuses: Record<string, Answer['status']> = { completed: 'done', error: 'failed', blocked: 'blocked' };
  const reported = Object.entries(statuses).find(([word]) => word === text('status').toLowerCase())?.[1];
  if (reported === undefined) return reading;

  const { answer } = reading;
  const isOnlyReport = reading.mismatch !== null && answer.modifiedFiles === null;
  const words = { done: text('summary'), failed: text('error_message'), blocked: text('blocked_reason') }[reported];
  if (!isOnlyReport && answer.status !== 'done') return reading;

  const status = reported === 'done' ? answer.status : reported;
  const base = isOnlyReport ? emptyAnswer() : answer;
  const mismatch = isOnlyReport ? null : reading.mismatch;
  return { ...reading, answer: { ...base, status, summary: words || answer.summary }, mismatch };
}

/** Null if anything but those fields differs. Layout and key order are not held against the worker. */
function reportIn({ before, after }: Change, entry: StateEntry): Report | null {
  const [was, is] = [split(before, entry), split(after, entry)];
  if (was === null || is === null || !isDeepStrictEqual(was.rest, is.rest)) return null;
  const changed = Object.entries(is.own).filter(([field, value]) => !isDeepStrictEqual(value, was.own[field]));
  return Object.fromEntries(changed);
}

function split(state: FileState | null, { file, list, key, id, fields }: StateEntry) {
  const bytes = orUndefined(() => readObject(state, LARGEST_READ));
  const rest = bytes && orUndefined(() => parseUserJson(bytes, file)?.value);
  const items = isJsonObject(rest) ? rest[list] : undefined;
  if (!Array.isArray(items)) return null;

  const item = items.find((candidate) => isJsonObject(candidate) && String(candidate[key]) === id);
  if (!isJsonObject(item)) return null;

  const own = Object.fromEntries(fields.map((field) => [field, item[field]]));
  for (const field of fields) delete item[field];
  return { own, rest };
}
