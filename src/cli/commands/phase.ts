import { type ApprovedPhase, approvePhase } from '../../flows/phases/approve.ts';
import {
  describeLintFinding,
  errorsIn,
  type LintedPhase,
  type LintFinding,
  lintPhases,
} from '../../flows/phases/lint.ts';
import { type PlannedPhase, type PlanOptions, planPhase } from '../../flows/phases/plan.ts';
import { previewPhase } from '../../flows/phases/preview.ts';
import { retryPhase } from '../../flows/phases/retry.ts';
import { runPhase } from '../../flows/phases/run.ts';
import { listPhases, phaseStatus } from '../../flows/phases/status.ts';
import type { Budget } from '../../flows/runtime/budget.ts';
import { locate } from '../../git/locate.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { oneLine, plural, printable, shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, reportError, tell, warn } from '../output.ts';
import { phaseListView, phasePreviewView, phaseRunView, phaseView } from '../views/phases.ts';
import { FAIL, firstFew, labelled, PASS, shownPath, style, wrapped } from '../views/style.ts';
import { observeFlow } from '../waiting.ts';

type PhaseInput = CommonInput & { name: string };

interface RunInput extends PhaseInput, Budget {
  worker?: string;
  model?: string;
  push?: boolean;
  dryRun?: boolean;
}

const projectRoot = () => locate(process.cwd()).tree;

export async function run(input: RunInput): Promise<ExitCode> {
  const { name, worker, model, push, maxCost, maxTokens, dryRun, json } = input;
  const overrides = { worker, model };

  if (dryRun) {
    const preview = previewPhase(process.cwd(), name, overrides);
    warn(preview.warnings);
    present(json, preview, phasePreviewView);
    return EXIT.ok;
  }

  const options = { overrides, push, maxCost, maxTokens };
  const ended = await observeFlow((observer) => runPhase(process.cwd(), name, options, observer));
  present(json, ended, phaseRunView);
  return ended.exitCode;
}

export async function retry({ name, json, ...options }: PhaseInput & { note?: string; by?: string }): Promise<void> {
  const reopened = await retryPhase(process.cwd(), name, options);

  present(json, reopened, ({ step }) =>
    step === null ? 'No step has failed or is blocked.' : oneLine(`Step ${step.step} (${step.name}) is pending again.`),
  );
  if (!json) tell(`Go on with: agentctl phase run ${shellWord(reopened.dir)}`);
}

export async function status({ name, json }: Partial<PhaseInput>): Promise<void> {
  if (name !== undefined) return present(json, await phaseStatus(process.cwd(), name), phaseView);
  present(json, { phases: await listPhases(process.cwd()) }, ({ phases }) => phaseListView(phases));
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
