import { type ApprovedPhase, approvePhase } from '../../flows/phases/approve.ts';
import {
  describeLintFinding,
  errorsIn,
  type LintedPhase,
  type LintFinding,
  lintPhases,
} from '../../flows/phases/lint.ts';
import { type PlannedPhase, type PlanOptions, planPhase } from '../../flows/phases/plan.ts';
import { locate } from '../../git/locate.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, reportError, warn } from '../output.ts';
import { FAIL, firstFew, labelled, PASS, style, wrapped } from '../views/style.ts';
import { observeFlow } from '../waiting.ts';

const projectRoot = () => locate(process.cwd()).tree;

export async function plan({
  name,
  json,
  ...options
}: CommonInput & PlanOptions & { name: string }): Promise<ExitCode> {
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

export function approve({ name, json }: CommonInput & { name: string }): void {
  const approved = approvePhase(projectRoot(), name);

  warn(approved.warnings);
  present(json, approved, approvedView);
}

function plannedView({
  name,
  folder,
  steps,
  findings,
  summary,
  limitations,
  earlierDraft,
  next,
}: PlannedPhase): string {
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
  return [
    `${markOf(findings)} ${kind} ${shownPath(folder)}`,
    ...findings.map((finding) => `  ${findingView(finding)}`),
  ].join('\n');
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

function shownPath(file: string): string {
  return printable(displayPath(file));
}
