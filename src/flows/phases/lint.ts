import path from 'node:path';
import { lintProtection } from '../../contract/lint.ts';
import { codeLines, visibleBlocks } from '../../contract/markdown.ts';
import { InvalidFileError } from '../../contract/problems.ts';
import { PathRespeller } from '../../contract/respell-paths.ts';
import { unique } from '../../system/collections.ts';
import { AgentctlError, usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { isFolder } from '../../system/paths.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { draftFolder, draftState, findPhaseDraft, listDrafts, phaseDirName, planFilesIn } from './drafts.ts';
import { findPlan, INDEX_FILE, listPhaseDirs, type PhasePlan, phaseFolder, type Step, stepKind } from './plan-files.ts';
import { isCompletedIn, revisedCompletedSteps } from './revision.ts';
import { remainingSteps } from './status.ts';
import { findStepFile, notRunWarning, readStepFile, type StepFile, stepFileName } from './step-file.ts';

export interface LintFinding extends Warning {
  severity: 'error' | 'warning';
  /** A path from the plan's folder. */
  file: string;
  step: Step['step'] | null;
}

export interface LintedPhase {
  name: string;
  kind: 'draft' | 'plan';
  folder: string;
  findings: LintFinding[];
}

/** What headings and labels call the parts of a step, in English, Korean, Chinese and Japanese. */
const PARTS = {
  reading: /\bread(ing)?\b|\bcontext\b|\breferences?\b|읽|참고|참조|阅读|必读|読/i,
  red: /\bred\b|\btdd\b|\btests?\b|테스트|测试|テスト/i,
  green: /\bgreen\b|\b(tasks?|work|implement\w*|changes?|instructions?|to ?do)\b|작업|구현|任务|实现|作業|実装/i,
  report: /\breport(ing)?\b|\bstatus\b|\bwhen (done|finished)\b|보고|상태|汇报|报告|報告/i,
  forbidden:
    /\b(forbidden|prohibit\w*|do not|don['’]ts?|must not|never|constraints?|out of scope)\b|금지|하지 ?[마말]|주의|禁止|不要/i,
};

const REFERS_TO_OTHER_TEXT =
  /\bas (we )?(discussed|agreed)\b|\b(see|in|from) the (overall|broad|main) plan\b|\b(previous|earlier) conversation\b|이전 대화|앞서 논의/i;

const NOT_BEHAVIOUR = /(^|\/)(docs?|tests?|specs?|__tests__)(\/|$)|\.(md|txt|rst)$|[._-](test|spec)\.|(^|\/)test_/i;
const HOLDS_MODULES = /^(src|lib|app|apps|packages|crates|internal|pkg|cmd|include)$/;

/** Lints one phase, or all: its plan, and its draft unless that has been approved as it is. */
export function lintPhases(root: string, name?: string): LintedPhase[] {
  const listed = listPhaseDirs(root).map(({ dir }) => dir);
  const names = name === undefined ? unique([...listed, ...listDrafts(root)]) : [phaseDirName(root, name)];
  const ifMissing = name === undefined ? 'warning' : 'error';

  return names.flatMap((dir) => {
    const hasFolder = isFolder(phaseFolder(root, dir));
    const state = draftState(root, dir);
    const hasDraft = state === 'unapproved' || (state === 'approved' && !hasFolder);
    if (name !== undefined && !hasFolder && !hasDraft) throw noSuchPhase(root, dir);

    const linted: LintedPhase[] = [];
    if (hasFolder || !hasDraft) {
      const findings = withErrorAsFinding(() => lintPlan(findPlan(root, dir), ifMissing));
      linted.push({ name: dir, kind: 'plan', folder: phaseFolder(root, dir), findings });
    }
    if (hasDraft) {
      const findings = withErrorAsFinding(() => lintDraft(findPhaseDraft(root, dir), findPlan(root, dir)));
      linted.push({ name: dir, kind: 'draft', folder: draftFolder(root, dir), findings });
    }
    return linted;
  });
}

/** `plan` is what the draft would revise. */
export function lintDraft(draft: PhasePlan | undefined, plan: PhasePlan | undefined): LintFinding[] {
  if (draft === undefined || draft.steps.length === 0) {
    return [aboutIndex('error', 'NO_STEPS', 'The draft has no steps. Add one, or plan again.')];
  }

  const message =
    'This step is completed, and cannot change. Leave it out, and put the change in a step with a new number.';
  const problem = { code: 'STEP_COMPLETED', message };
  const revised = revisedCompletedSteps(draft, plan).map((step) => aboutStep(draft, step, 'error', problem));
  const open = draft.steps.filter((step) => !isCompletedIn(plan, step));
  return [...revised, ...open.flatMap((step) => lintStep(draft, step)), ...unlistedFiles(draft)];
}

export function errorsIn(findings: LintFinding[]): LintFinding[] {
  return findings.filter(({ severity }) => severity === 'error');
}

export function describeLintFinding({ file, code, message }: LintFinding): string {
  return `${oneLine(file)}: ${code}: ${oneLine(message, 1000)}`;
}

export function noSuchPhase(root: string, name: string): AgentctlError {
  const planned = listPhaseDirs(root).flatMap(({ dir, hasFolder }) => (hasFolder ? dir : []));
  const known = unique([...planned, ...listDrafts(root)]).filter((other) => other !== name);
  const others = known.length > 0 ? ` There are: ${oneLine(known.join(', '))}.` : '';

  const hint = `Draft one with: agentctl phase plan ${shellWord(name)} "<goal>"`;
  return usageError('PHASE_NOT_FOUND', `There is no plan or draft named "${oneLine(name)}".${others}`, hint);
}

function lintPlan(plan: PhasePlan | undefined, ifMissing: LintFinding['severity']): LintFinding[] {
  if (plan === undefined) {
    const message = 'It does not exist, so nothing can run. Draft it with `agentctl phase plan`.';
    return [aboutIndex(ifMissing, 'NO_PLAN', message)];
  }
  if (plan.steps.length === 0) return [aboutIndex('warning', 'NO_STEPS', 'The plan has no steps.')];

  const unfinished = remainingSteps(plan);
  const unknown = unfinished
    .filter((step) => stepKind(step) === 'unknown')
    .map(({ step, status }) => {
      const message = `Step ${step} has the status "${oneLine(status, 40)}". Write pending, completed or skipped.`;
      return { ...aboutIndex('warning', 'STATUS_UNKNOWN', message), step };
    });
  return [...unknown, ...unfinished.flatMap((step) => lintStep(plan, step)), ...unlistedFiles(plan)];
}

function lintStep(plan: PhasePlan, step: Step): LintFinding[] {
  const error = (code: string, message: string) => aboutStep(plan, step, 'error', { code, message });

  try {
    const file = readStepFile(plan, step);
    if (file === undefined) return [error('STEP_FILE_MISSING', 'It does not exist. Write it, or remove the step.')];

    const warnings = [...notRunWarning(file, step), ...adviceOnStep(file), ...pathAdvice(file, plan.root)];
    const advice = warnings.map((warning) => aboutStep(plan, step, 'warning', warning));
    if (file.checks.length > 0) return advice;
    return [error('NO_COMMANDS', 'No command proves the step. Add a shell code block under "## VERIFY".'), ...advice];
  } catch (cause) {
    if (cause instanceof InvalidFileError) {
      return cause.problems.map(({ file, line, message, fix }) => ({
        ...error(cause.code, `Line ${line}: ${message} ${fix}`),
        file: path.relative(plan.folder, file),
      }));
    }
    if (cause instanceof AgentctlError) return [error(cause.code, `${cause.message} ${cause.hint}`)];
    throw cause;
  }
}

function pathAdvice({ scope, outOfScope }: StepFile, root: string): Warning[] {
  const paths = new PathRespeller(root);
  paths.respell('scope', scope);
  const denied = paths.respell('out_of_scope', outOfScope, { protects: true });
  return [...paths.warnings, ...lintProtection('out_of_scope', denied, root)];
}

function unlistedFiles(plan: PhasePlan): LintFinding[] {
  const listed = new Set(plan.steps.map((step) => findStepFile(plan, step)));
  const message = `${INDEX_FILE} has no step for this file, so it never runs.`;

  return planFilesIn(plan.folder)
    .filter((file) => /^step\d+\.md$/.test(file) && !listed.has(path.join(plan.folder, file)))
    .map((file) => ({ ...aboutIndex('warning', 'STEP_NOT_LISTED', message), file }));
}

function withErrorAsFinding(lint: () => LintFinding[]): LintFinding[] {
  try {
    return lint();
  } catch (cause) {
    if (cause instanceof AgentctlError) return [aboutIndex('error', cause.code, `${cause.message} ${cause.hint}`)];
    throw cause;
  }
}

function aboutIndex(severity: LintFinding['severity'], code: string, message: string): LintFinding {
  return { severity, code, message, file: INDEX_FILE, step: null };
}

function aboutStep(plan: PhasePlan, step: Step, severity: LintFinding['severity'], warning: Warning): LintFinding {
  const found = findStepFile(plan, step);
  const file = found === undefined ? stepFileName(step) : path.relative(plan.folder, found);
  return { severity, ...warning, file, step: step.step };
}

/** Warnings about a valid step that leaves its worker to guess something. */
function adviceOnStep({ body, scope, expectRed, declinesRed }: StepFile): Warning[] {
  const labels = labelsOf(body);
  const lacks = (part: keyof typeof PARTS) => !labels.some((label) => PARTS[part].test(label));

  const source = scope.filter((pattern) => !NOT_BEHAVIOUR.test(pattern));
  const changesBehaviour = expectRed || (!declinesRed && (scope.length === 0 || source.length > 0));
  const modules = unique(source.flatMap(moduleOf));

  const code = codeLines(body);
  const lines = body.split('\n');
  const prose = lines.filter((_, index) => !code.has(index)).join('\n');
  const strayKey = /^(expect_red|out_of_scope|scope|verify|timeout_seconds|changes_tests|known_failures):/m.exec(
    prose,
  )?.[1];
  const reference = REFERS_TO_OTHER_TEXT.exec(prose)?.[0];

  return warningsFrom({
    STRAY_KEY:
      strayKey && `"${strayKey}:" has no effect below the frontmatter. Start the file with ---, the keys and ---.`,
    NO_READING: lacks('reading') && 'It does not say what to read. List the files under "## Read".',
    NO_SCOPE: scope.length === 0 && 'Nothing limits what may change. Add "scope: [<path>]" to the frontmatter.',
    SEVERAL_MODULES: modules.length > 1 && `Its scope spans ${listSome(modules)}. Give each module a step of its own.`,
    NO_RED: changesBehaviour && lacks('red') && 'It does not say which test fails first. Name it under "## RED".',
    NO_EXPECT_RED:
      changesBehaviour &&
      !expectRed &&
      'RED is not proved. Add "expect_red: true" to the frontmatter, or "expect_red: false" if no behaviour changes.',
    NO_GREEN: lacks('green') && 'It does not say what to build. Describe the least that passes under "## GREEN".',
    // Older steps have the worker write its status into the index, under whatever heading.
    NO_REPORT: lacks('report') && !body.includes('index.json') && 'It does not say how to report. Add "## Report".',
    NO_FORBIDDEN: lacks('forbidden') && 'It does not say what is forbidden. Add "## Forbidden".',
    NOT_STANDALONE: reference && `"${reference}" points to something that the worker never sees. Say it in the step.`,
  });
}

/** The headings below the title, and lead-ins such as `**RED**` or `Read:`. */
function labelsOf(body: string): string[] {
  return [...visibleBlocks(body)].flatMap((block, index) => {
    if (block.kind === 'heading') return index === 0 && block.depth === 1 ? [] : block.text;
    return block.kind === 'code' ? [] : (/^\*\*[^*\n]{1,40}\*\*|^[^:：`\n]{1,30}[:：]/.exec(block.text)?.[0] ?? []);
  });
}

/** None for a file that lies beside the modules, such as `package.json` or `src/index.ts`. */
function moduleOf(pattern: string): string[] {
  const names = pattern.split('/');
  const name = names[HOLDS_MODULES.test(names[0] ?? '') ? 1 : 0] ?? '';
  return /^[^.*{]+$/.test(name) && !/file$/i.test(name) ? [name] : [];
}
