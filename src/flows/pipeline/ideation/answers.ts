import * as z from 'zod';
import { listOf, text } from '../../../contract/values.ts';
import type { PlanGap } from '../../../ledger/pipeline/ideation.ts';
import { messageOf } from '../../../system/errors.ts';
import { isJsonObject } from '../../../system/files.ts';
import { oneLine } from '../../../system/text.ts';
import type { ReviewFinding } from '../../../workers/answer/answer.ts';

/* Reads what the agents answer: the plan in a planner's report, and the gaps in a critic's findings. */

const MOST_TASKS = 100;

/** A finding has no field for a category, so the critic is asked to start its message with one, in brackets. */
const CATEGORY = /^\s*\[([a-z][\w -]{0,39})\]:?\s*(?=\S)/i;

/** The other names of each field, as `fieldsOf` spells them. */
const PLAN_FIELDS = { title: ['name'], overview: ['summary', 'description'], tasks: ['proposals'] };
const TASK_FIELDS = {
  id: ['taskid', 'key'],
  title: ['name'],
  description: ['goal', 'summary'],
  scope: ['files', 'paths', 'inscope'],
  steps: [],
  criteria: ['acceptancecriteria', 'acceptance'],
  checks: ['verify', 'verification', 'commands'],
  dependencies: ['dependson', 'deps', 'dependsontaskids', 'blockedby'],
  project: ['projectid', 'projectname'],
};

const name = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), text('a name').trim());
const lines = (...keys: string[]) => listOf(z.preprocess((item) => unwrapped(item, keys), text().trim())).default([]);

const taskFields = {
  id: name.optional(),
  title: text('a title'),
  description: text().default(''),
  scope: lines('path'),
  steps: lines('title', 'description', 'text'),
  criteria: lines('title', 'description', 'text'),
  checks: lines('command'),
  dependencies: listOf(name).default([]),
  project: name.optional(),
};
const taskSchema = z.preprocess((value) => fieldsOf(value, TASK_FIELDS), z.object(taskFields, { error: 'an object' }));

const planSchema = z.object({
  title: text().optional().catch(undefined),
  overview: text().catch(''),
  tasks: z
    .array(taskSchema, { error: 'a list of tasks' })
    .min(1, { error: 'at least one task' })
    .max(MOST_TASKS, { error: `at most ${MOST_TASKS} tasks` }),
});

export type ReportedPlan = z.output<typeof planSchema>;

/** The last plan in a planner's report, fenced or bare, or what is wrong with it. */
export function parsePlannerReport(report: string): ReportedPlan | { faults: string[] } {
  for (const span of jsonSpans(report).reverse()) {
    let value: unknown;
    try {
      value = JSON.parse(span);
    } catch (error) {
      // Repairing it could lose a task or change a command without anyone's noticing.
      if (/"(?:tasks|proposals|title)"/i.test(span))
        return { faults: [`The JSON is not valid: ${oneLine(messageOf(error))}`] };
      continue;
    }

    const unwrappedPlan = isJsonObject(value) && isJsonObject(value.plan) ? value.plan : value;
    const fields = fieldsOf(Array.isArray(value) ? { tasks: value } : unwrappedPlan, PLAN_FIELDS);
    if (!isJsonObject(fields) || fields.tasks === undefined) continue;

    const parsed = planSchema.safeParse(fields);
    if (parsed.success) return parsed.data;
    return { faults: parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: write ${message}.`) };
  }
  return { faults: ['The report holds no JSON object with a list of "tasks".'] };
}

/** The outermost objects and lists of objects, each up to its closing bracket or the end of the text. */
function jsonSpans(report: string): string[] {
  const spans: string[] = [];
  const opening = /\{\s*"|\[\s*\{/g;

  for (let start = opening.exec(report); start !== null; start = opening.exec(report)) {
    opening.lastIndex = start.index + lengthOfValue(report.slice(start.index));
    spans.push(report.slice(start.index, opening.lastIndex));
  }
  return spans;
}

function lengthOfValue(json: string): number {
  let depth = 0;
  // An escape is a token too, or each escaped quote in an unclosed string would start another search for its end.
  for (const { 0: token, index } of json.matchAll(/"(?:[^"\\\n]|\\.)*"|\\["\\]|[[\]{}]/g)) {
    if (token === '{' || token === '[') depth += 1;
    if ((token === '}' || token === ']') && --depth === 0) return index + 1;
  }
  return json.length;
}

/** An object's fields under their proper names. One that is null or blank is taken as absent. */
function fieldsOf(value: unknown, names: Record<string, string[]>): unknown {
  if (!isJsonObject(value)) return value;

  const isBlank = (field: unknown) => field === null || (typeof field === 'string' && field.trim() === '');
  const entries = Object.entries(value).filter(([, field]) => !isBlank(field));
  const given = new Map(entries.map(([key, field]) => [key.toLowerCase().replace(/[\s_-]/g, ''), field]));
  const firstGiven = (keys: string[]) => given.get(keys.find((key) => given.has(key)) ?? '');
  return Object.fromEntries(Object.entries(names).map(([proper, others]) => [proper, firstGiven([proper, ...others])]));
}

/** Reads `{"command": "npm test"}` as its text. An object with other keys is left as it is, since they would be lost. */
function unwrapped(item: unknown, keys: string[]): unknown {
  if (!isJsonObject(item)) return item;

  const parts = Object.entries(item).filter(([key, part]) => key !== 'id' && part !== null);
  const isPlain = parts.every(([key, part]) => keys.includes(key) && typeof part === 'string');
  return isPlain ? parts.map(([, part]) => part).join(': ') : item;
}

export function gapFrom({ severity, message, file, line }: ReviewFinding): PlanGap {
  const place = file ? ` (${file}${line ? `:${line}` : ''})` : '';
  const category = CATEGORY.exec(message)?.[1]?.trim().toLowerCase() ?? 'general';
  return { severity, category, description: message.replace(CATEGORY, '') + place };
}

export function blockingGaps(gaps: PlanGap[]): PlanGap[] {
  return gaps.filter(({ severity }) => severity === 'critical' || severity === 'high');
}

export function describeGap({ severity, category, description }: PlanGap): string {
  return `${severity} [${category}] ${description}`;
}
