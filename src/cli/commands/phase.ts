import { type ApprovedPhase, approvePhase } from '../../flows/phases/approve.ts';
import { giveUpPhase } from '../../flows/phases/give-up.ts';
import {
  describeLintFinding,
  errorsIn,
  type LintedPhase,
  type LintFinding,
  lintPhases,
} from '../../flows/phases/lint.ts';
import { type PlannedPhase, type PlanOptions, planPhase } from '../../flows/phases/plan.ts';
import { type PhasePreview, previewPhase } from '../../flows/phases/preview.ts';
import { type ReopenedStep, retryPhase, skipStep } from '../../flows/phases/retry.ts';
import { type PhaseRun, runPhase } from '../../flows/phases/run.ts';
import { type ListedPhase, listPhases, type PhaseStatus, phaseStatus } from '../../flows/phases/status.ts';
import { phaseWaiting, waitingDrafts } from '../../flows/phases/waiting.ts';
import { usersTreeOf } from '../../flows/phases/worktree/record.ts';
import type { Budget } from '../../flows/runtime/budget.ts';
import { locate } from '../../git/locate.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { oneLine, plural, printable, shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, reportError, tell, warn } from '../output.ts';
import { costCell, timeCell } from '../views/spending.ts';
import { FAIL, firstFew, labelled, PASS, printableLines, shownPath, style, table, wrapped } from '../views/style.ts';
import { waitingView } from '../views/waiting.ts';
import { observeFlow } from '../waiting.ts';

type PhaseInput = CommonInput & { name: string };

interface RunInput extends PhaseInput, Budget {
  worker?: string;
  model?: string;
  push?: boolean;
  strict?: boolean;
  worktree?: boolean;
  dryRun?: boolean;
}

const projectRoot = () => locate(process.cwd()).tree;

export async function run(input: RunInput): Promise<ExitCode> {
  const { name, worker, model, push, strict, worktree, maxCost, maxTokens, dryRun, json } = input;
  const overrides = { worker, model };

  if (dryRun) {
    const preview = await previewPhase(process.cwd(), name, overrides);
    warn(preview.warnings);
    present(json, preview, phasePreviewView);
    return EXIT.ok;
  }

  const options = { overrides, push, strict, worktree, maxCost, maxTokens };
  const ended = await observeFlow((observer) => runPhase(process.cwd(), name, options, observer));
  present(json, ended, phaseRunView);
  return ended.exitCode;
}

type DecisionInput = PhaseInput & { note?: string; by?: string };

export async function retry({ name, json, ...options }: DecisionInput): Promise<void> {
  presentDecision(json, await retryPhase(process.cwd(), name, options), 'pending again');
}

export async function skip({ name, json, ...options }: DecisionInput): Promise<void> {
  presentDecision(json, await skipStep(process.cwd(), name, options), 'skipped');
}

export async function close({ name, json, ...options }: DecisionInput): Promise<void> {
  const { warnings, hadWorktree, ...closed } = await giveUpPhase(process.cwd(), name, options);

  warn(warnings);
  present(json, closed, ({ dir }) =>
    oneLine(`The phase ${dir} is given up${hadWorktree ? ', and its worktree is removed' : '. No file has changed'}.`),
  );
  if (!json && closed.branch !== null)
    tell(`Its completed steps are on ${closed.branch}. To drop those too: git branch -D ${shellWord(closed.branch)}`);
}

function presentDecision(json: boolean | undefined, decided: ReopenedStep, state: string): void {
  present(json, decided, ({ step }) =>
    step === null ? 'No step has failed or is blocked.' : oneLine(`Step ${step.step} (${step.name}) is ${state}.`),
  );
  if (!json) tell(`Go on with: agentctl phase run ${shellWord(decided.dir)}`);
}

export async function status({ name, json }: Partial<PhaseInput>): Promise<void> {
  const root = usersTreeOf(process.cwd());
  const withWaiting = <Phase extends ListedPhase>(phase: Phase) => ({ ...phase, waiting: phaseWaiting(root, phase) });

  if (name !== undefined) {
    const phase = withWaiting(await phaseStatus(root, name));
    return present(json, phase, () => [phaseView(phase), ...waitingView(phase)].join('\n\n'));
  }
  const [phases, drafts] = [(await listPhases(root)).map(withWaiting), waitingDrafts(root)];
  const list = phases.length === 0 && drafts.length > 0 ? [] : [phaseListView(phases)];
  present(json, { phases, drafts }, () => [...list, ...[...phases, ...drafts].flatMap(waitingView)].join('\n\n'));
}

export async function plan({ name, json, ...options }: PhaseInput & PlanOptions): Promise<ExitCode> {
  const planned = await observeFlow((observer) => planPhase(projectRoot(), name, options, observer));

  present(json, planned, plannedView);
  return errorsIn(planned.findings).length > 0 ? EXIT.failed : EXIT.ok;
}

export function lint({ name, strict, json }: CommonInput & { name?: string; strict?: boolean }): ExitCode {
  const phases = lintPhases(projectRoot(), name);
  const findings = phases.flatMap((phase) => phase.findings);
  const errors = errorsIn(findings).length;

  const counts = `${plural(errors, 'error')} and ${plural(findings.length - errors, 'warning')}.`;
  const hint = errors > 0 ? 'Correct the errors, and repeat the command.' : 'Mend them, or leave out --strict.';
  const fails = errors > 0 || (strict && findings.length > 0);
  const error = fails ? usageError(errors > 0 ? 'PLAN_INVALID' : 'PLAN_WARNINGS', counts, hint) : undefined;

  present(json, { phases, error }, () => phases.map(lintedView).join('\n') || 'There are no plans or drafts.');
  if (error !== undefined && !json) reportError(error, false);
  return error?.exitCode ?? EXIT.ok;
}

export function approve({ name, json }: PhaseInput): void {
  const approved = approvePhase(projectRoot(), name);

  warn(approved.warnings);
  present(json, approved, approvedView);
}

function plannedView(planned: PlannedPhase): string {
  const { name, folder, steps, findings, summary, limitations, earlierDraft, next } = planned;
  const rows = labelled([
    ['Summary', wrapped(summary)],
    ['Steps', steps.map((step) => `${step.step}  ${step.name}`)],
    ['Not settled', firstFew(limitations, 10, (limitation) => wrapped(limitation))],
    ['Lint', findings.map(findingView)],
    ['Draft', shownPath(folder)],
    ['Earlier draft', earlierDraft && shownPath(earlierDraft)],
    ['Next', `Read and edit the draft, then: ${style.bold(printable(next))}`],
  ]);
  return `${markOf(findings)} ${style.bold(`Drafted ${oneLine(name)}`)}\n${rows}`;
}

function lintedView({ kind, folder, findings }: LintedPhase): string {
  const lines = findings.map((finding) => `  ${findingView(finding)}`);
  return [`${markOf(findings)} ${kind} ${shownPath(folder)}`, ...lines].join('\n');
}

function approvedView({ name, outcome, written, backup, next }: ApprovedPhase): string {
  const heading = outcome === 'approved' ? `Approved ${oneLine(name)}` : `${oneLine(name)} is already approved`;
  const rows = labelled([
    ['Wrote', written.map(printable)],
    ['Earlier files', backup && shownPath(backup)],
    ['Next', `Nothing was started. To run it: ${style.bold(printable(next))}`],
  ]);
  return `${PASS} ${style.bold(heading)}\n${rows}`;
}

function findingView(finding: LintFinding): string {
  return `${finding.severity === 'error' ? style.red('error') : style.yellow('warning')} ${describeLintFinding(finding)}`;
}

function markOf(findings: LintFinding[]): string {
  return errorsIn(findings).length > 0 ? FAIL : PASS;
}

function phaseView({ dir, status, branch, worktree, steps, holds }: PhaseStatus): string {
  const rows = steps.map(({ step, name, status: state, isRunning, attempts, spending, detail }) => [
    oneLine(`${step} ${name}`, 40),
    isRunning ? 'running' : oneLine(state, 20),
    String(attempts),
    timeCell(spending),
    costCell(spending),
    oneLine(detail ?? '', 70),
  ]);
  const overview = `${style.bold(oneLine(dir))}  ${status}, on ${oneLine(branch)}\n${table([['STEP', 'STATUS', 'ATTEMPTS', 'TIME', 'COST', ''], ...rows])}`;

  const proofs = labelled([
    ['Worktree', worktree && shownPath(worktree)],
    [
      'Proof',
      steps.flatMap(({ step, proofSummary }) => (proofSummary ? wrapped(`Step ${step}: ${proofSummary}`) : [])),
    ],
    [
      'Held',
      holds.flatMap(({ step, runId, code, message }) => [
        ...wrapped(`Step ${step}: ${code}: ${message}`, 1200),
        `Look with: agentctl diff ${runId} --task`,
      ]),
    ],
  ]);
  return [overview, proofs].filter(Boolean).join('\n\n');
}

function phaseListView(phases: ListedPhase[]): string {
  if (phases.length === 0) return 'No plans under phases/. Draft one with `agentctl phase plan`.';

  const rows = phases.map((phase) => {
    if (!('steps' in phase)) return [oneLine(phase.dir), phase.status, '', '', '', oneLine(phase.problem)];

    const { dir, status, steps, spending } = phase;
    const done = steps.filter((step) => step.status === 'completed').length;
    return [oneLine(dir), status, `${done} of ${steps.length}`, timeCell(spending), costCell(spending)];
  });
  return table([['PHASE', 'STATUS', 'STEPS', 'TIME', 'COST'], ...rows]);
}

function phaseRunView(ended: PhaseRun): string {
  const next = ended.next === null ? '' : `\n  Next: ${style.bold(printable(ended.next))}`;
  const message = wrapped(ended.message, 2000).join('\n  ');
  return `${phaseView(ended)}\n\n${ended.exitCode === 0 ? PASS : FAIL} ${message}${next}`;
}

function phasePreviewView({ phase, branch, workerType, steps }: PhasePreview): string {
  const details = steps.map(({ step, name, status, scope, expectRed, checks }) => {
    const rows = labelled([
      ['Scope', checks !== null && oneLine(scope.join(', ') || 'the whole workspace', 500)],
      ['Checks', checks?.flatMap(printableLines) ?? 'none: its file is missing'],
      ['RED', expectRed && 'the checks must fail without the new code'],
    ]);
    return `${style.bold(oneLine(`Step ${step}: ${name}`))}  ${oneLine(status)}\n${rows}`;
  });
  const heading = oneLine(`${phase} would run on ${branch}, with ${workerType}.`);
  return [`${heading} ${style.dim('(dry run: nothing was started)')}`, ...details].join('\n\n');
}
