import { Document, Scalar, type ScalarTag, visit } from 'yaml';
import { usageError } from '../system/errors.ts';
import { renderTemplate } from '../system/package.ts';
import { fenced, firstBytes, oneLine } from '../system/text.ts';
import { flawOfEscapedCommand, refuseFlawedChecks } from './command-flaws.ts';
import type { Check, Contract, ProofKeys, Role, TaskType } from './contract.ts';
import { flawOfPathEscapes } from './escapes.ts';
import { withoutEndMark } from './goal.ts';
import { outlineOf } from './markdown.ts';
import { areIdsTooLong, type ContractIds, flawOfId, MOST_ID_BYTES } from './names.ts';
import { flawOfQuotedPath, isUnusualPath } from './respell-paths.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from './workspace-path.ts';

type Nullable = 'worker' | 'model' | 'workspace' | 'timeoutSeconds' | 'sessionId' | 'sessionReason' | 'diffBase';

/** What is null or absent is left out. An empty list is written, and so overrides the body's section. */
export interface ContractFields extends ContractIds, ProofKeys, Partial<Pick<Contract, Nullable | 'expectRed'>> {
  taskType: TaskType;
  title?: string | null;
  worktree?: boolean | null;
  sandbox?: Contract['sandbox'] | undefined;
  role?: Role | null;
  scope?: readonly string[];
  outOfScope?: readonly string[];
  checks?: readonly Check[];
  dependsOn?: readonly string[];
  taskList?: Contract['taskList'] | undefined;
}

interface DraftRequest extends ContractIds, Pick<ContractFields, 'taskType' | 'worker'> {
  title: string;
  scope: readonly string[];
  verify: readonly string[];
  /** The user's own words. By default, a sentence made from the title. */
  goal?: string | undefined;
  /** What stands in for an empty `scope` or `verify`. */
  defaults?: Pick<DraftRequest, 'scope' | 'verify'>;
}

const LONGEST_SLUG_BYTES = 48;

const GOAL_LEAD_INS: Record<TaskType, string> = {
  implementation: 'Make this change',
  testing: 'Write tests for this',
  validation: 'Confirm this by running the checks',
  research: 'Investigate this, and report',
  review: 'Review this change',
};

export function renderContract(fields: ContractFields, body: string): string {
  const frontmatter = withoutNulls({
    phase_id: fields.phaseId,
    task_id: fields.taskId,
    dispatch_id: fields.dispatchId,
    task_type: fields.taskType,
    title: fields.title,
    worker: fields.worker,
    model: fields.model,
    worker_role: fields.role,
    workspace: fields.workspace && exactIf(flawOfPathEscapes, fields.workspace),
    worktree: fields.worktree,
    sandbox: fields.sandbox,
    scope: fields.scope?.map((entry) => exactIf(hasUnusualName, withDotIfNeeded(entry))),
    out_of_scope: fields.outOfScope?.map(pathAsWritten),
    verify: fields.checks?.map(checkAsWritten),
    timeout_seconds: fields.timeoutSeconds,
    session_id: fields.sessionId,
    session_reason: fields.sessionReason,
    diff_base: fields.diffBase,
    depends_on: fields.dependsOn?.length ? fields.dependsOn : null,
    expect_red: fields.expectRed || null,
    proof: fields.proof,
    changes_tests: fields.changesTests?.map(pathAsWritten),
    known_failures: fields.knownFailures,
    task_list: fields.taskList && { ...fields.taskList, context: fields.taskList.context?.map(pathAsWritten) },
  });

  const document = new Document(frontmatter, { aliasDuplicateObjects: false, customTags: [EXACT_TEXT] });
  visit(document, {
    // The reader trims and corrects unquoted text. In double quotes, any text stays as it is, on one line.
    Scalar(_, node) {
      if (typeof node.value === 'string' && /[^\S ]|^ | $|\p{C}/u.test(node.value)) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return `---\n${document.toString({ lineWidth: 0, doubleQuotedAsJSON: true })}---\n${body}`;
}

/** A new contract from its type's template. Refuses a request that would not give a valid one. */
export function draftContract(request: DraftRequest): string {
  const { scope, taskType, defaults = { scope: [], verify: [] } } = request;
  const wanted = request.verify.length > 0 ? request.verify : defaults.verify;
  refuseInvalidRequest({ ...request, verify: wanted });

  // Defaults are listed in the body. In the frontmatter they would override whatever the user lists there.
  const areChecksListed = request.verify.length === 0 && !wanted.some((command) => /[`\n]/.test(command));
  const verify = areChecksListed ? [] : wanted;
  const title = oneLine(request.title, 500);
  const heading = title.replaceAll('<!--', '&lt;!--');

  const body = renderTemplate(`contracts/${taskType}.md`, {
    title: heading,
    goal: request.goal === undefined ? `${GOAL_LEAD_INS[taskType]}: ${heading}` : goalAsWritten(request.goal),
    scopeHelp: scope.length > 0 ? '' : editableList('the files, folders or globs', defaults.scope),
    verifyHelp: areChecksListed ? editableList('the commands', wanted) : '',
  });

  const checks = verify.map((command) => ({ command, cwd: '.', timeoutSeconds: null, junit: [] }));
  const fields = {
    ...request,
    title: /<!--|#$/.test(title) ? title : null,
    scope: scope.length > 0 ? scope.map(normalizeWorkspacePath) : undefined,
    checks: checks.length > 0 ? checks : undefined,
  };
  return renderContract(fields, `${body.trimEnd()}\n`);
}

function editableList(what: string, items: readonly string[]): string {
  const place = items.length > 0 ? 'here, or keep this list' : 'here';
  const help = `<!-- List ${what} ${place}: one an item, in backticks. -->`;
  return [help, items.map((item) => `- \`${item}\``).join('\n')].filter(Boolean).join('\n\n');
}

/** A goal is fenced if it would set the scope or the checks by a heading, or hide what follows by an open fence or comment. */
export function goalAsWritten(goal: string): string {
  const text = withoutEndMark(goal);
  const { sections } = outlineOf(`## Goal\n\n${text}\n\n## Context Boundaries\n\nRead on.\n\n<!-- -->\n`);
  const isPlain =
    sections.size === 1 &&
    sections
      .get('contextBoundaries')
      ?.map((block) => block.text)
      .join() === 'Read on.';
  return isPlain ? text : fenced(text, 'markdown');
}

/** An id from a title, in the title's own script. */
export function slugify(title: string): string {
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/(?<=[a-z])\p{M}+|['’]/gu, '')
    .normalize('NFC')
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);

  const whole = words?.join('-') ?? 'task';
  const start = firstBytes(whole, LONGEST_SLUG_BYTES);
  return start === whole || whole[start.length] === '-' ? start : start.replace(/-[^-]{0,15}$/, '');
}

function refuseInvalidRequest({ title, taskType, phaseId, taskId, dispatchId, scope, verify }: DraftRequest): void {
  const refuse = (message: string, hint: string) => usageError('CONTRACT_INVALID', message, hint);

  const flaw = [...[phaseId, taskId, dispatchId].map(flawOfId), ...scope.map(flawOfWorkspacePath)].find(Boolean);
  if (flaw) throw refuse(`${flaw.message}.`, flaw.fix);

  if (areIdsTooLong({ phaseId, taskId, dispatchId }))
    throw refuse(`Together the ids are over ${MOST_ID_BYTES} bytes long.`, 'Shorten them.');
  if (oneLine(title) === '') throw refuse('The title is empty.', 'Say in a few words what the task is.');
  if (verify.some((command) => command.trim() === '')) throw refuse('A check is empty.', 'Give --verify a command.');
  refuseFlawedChecks(verify, 'CONTRACT_INVALID');
  if (taskType === 'validation' && verify.length === 0)
    throw refuse('A validation contract needs at least one check.', 'Add --verify "<command>".');
}

/** Whether a contract can name this very path. */
export function canWritePath(file: string): boolean {
  return readsAs(withDotIfNeeded(file), file);
}

/** Without `./`, a name such as `!draft` or `c:notes` would read as a negation or a drive. */
function withDotIfNeeded(file: string): string {
  return !readsAs(file, file) && readsAs(`./${file}`, file) ? `./${file}` : file;
}

function readsAs(written: string, file: string): boolean {
  return flawOfWorkspacePath(written) === null && normalizeWorkspacePath(written) === file;
}

/** Such a name could be respelled once its file is gone, as when the task deletes it. Spaces and brackets are safe. */
function hasUnusualName(entry: string): boolean {
  return isUnusualPath(entry.replace(/[ ()]/g, ''));
}

function pathAsWritten(entry: string): string | ExactText {
  return exactIf(flawOfQuotedPath, withDotIfNeeded(entry));
}

function checkAsWritten({ command: text, cwd, timeoutSeconds, junit, once, holdout }: Check): string | object {
  const command = exactIf(flawOfEscapedCommand, text);
  const options = withoutNulls({
    cwd: cwd === '.' ? null : pathAsWritten(cwd),
    timeout_seconds: timeoutSeconds,
    junit: junit.length === 0 ? null : junit.map(pathAsWritten),
    once,
    holdout: holdout && exactIf(flawOfPathEscapes, holdout),
  });
  return Object.keys(options).length === 0 ? command : { command, ...options };
}

function withoutNulls(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined && value !== null));
}

/** A value that is written with `\u` escapes, which tell the reader of a contract to neither refuse nor respell it. */
class ExactText {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  /** In double quotes, with at least one escape. */
  toString(): string {
    const signs = /[^\p{L}\p{N} ._/*-]/gu;
    const escaped = (character: string) =>
      character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return `"${this.#text.replace(this.#text.match(signs) ? signs : /^./u, escaped)}"`;
  }
}

/** Lets a YAML document hold an `ExactText`. */
const EXACT_TEXT: ScalarTag = {
  tag: 'exact',
  default: true,
  identify: (value) => value instanceof ExactText,
  resolve: (text) => text,
  stringify: ({ value }) => String(value),
};

function exactIf(isDoubtful: (text: string) => unknown, text: string): string | ExactText {
  return isDoubtful(text) ? new ExactText(text) : text;
}
