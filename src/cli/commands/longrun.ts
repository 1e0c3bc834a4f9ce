import { dismissBlockers } from '../../flows/longrun/dismiss.ts';
import { type LongrunReport, reportLongrun } from '../../flows/longrun/report.ts';
import {
  describeChecks,
  describeSpending,
  describeUnmerged,
  reportMarkdown,
} from '../../flows/longrun/report-markdown.ts';
import { findLongrunRoot, longrunCommand } from '../../flows/longrun/root.ts';
import { detachLongrun, runLongrun } from '../../flows/longrun/run.ts';
import { diagnoseLongrun, initLongrun, validateLongrun } from '../../flows/longrun/setup.ts';
import type { LongrunOptions } from '../../flows/longrun/start-options.ts';
import { stopLongrun } from '../../flows/longrun/supervisor-control.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath, isWithin } from '../../system/paths.ts';
import { oneLine, plural, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { presentDiagnosis } from '../views/diagnosis.ts';
import { FAIL, firstFew, labelled, PASS, shownPath, style, wrapped } from '../views/style.ts';
import { observeFlow, presentDetached } from '../waiting.ts';

interface Input extends CommonInput, LongrunOptions {
  project?: string;
  detach?: boolean;
  force?: boolean;
  now?: boolean;
}

export async function run({ project, detach, json, ...options }: Input): Promise<ExitCode> {
  const root = findLongrunRoot(project);
  const start = detach ? detachLongrun : runLongrun;
  const outcome = await observeFlow((observer) => start(root, options, observer), { signals: STOP_SIGNALS });

  if ('objective' in outcome) {
    present(json, outcome, longrunView);
    return outcome.exitCode ?? EXIT.ok;
  }

  const command = (name: string) => longrunCommand(name, root);
  const commands = { status: command('status'), report: command('report'), stop: command('stop') };
  presentDetached(json, 'supervisor', { ...outcome, commands });
  return EXIT.ok;
}

export async function init({ project, objective = '', force, json }: Input): Promise<void> {
  const root = findLongrunRoot(project);
  const { warnings, ...created } = await initLongrun(root, objective, { force });

  warn(warnings);
  present(json, created, ({ folder }) => shownPath(folder));
  if (created.archived !== null) tell(`The earlier state is archived in ${displayPath(created.archived)}.`);
  if (!json) tell(`Add your own done_criteria to state.json if you like, then: ${longrunCommand('run', root)}`);
}

export async function status({ project, json }: Input): Promise<void> {
  present(json, await reportLongrun(findLongrunRoot(project)), longrunView);
}

export async function report({ project, json }: Input): Promise<void> {
  const found = await reportLongrun(findLongrunRoot(project));
  present(json, { ...found, report: reportMarkdown(found) }, (digest) => digest.report);
}

export async function stop({ project, now, json }: Input): Promise<void> {
  const words = {
    stopping: 'The long run will stop when this iteration has ended.',
    stopped: 'The long run has stopped. Its edits are kept.',
    'not-running': 'No long run is at work here.',
  };
  const ended = await stopLongrun(findLongrunRoot(project), now ? 'now' : 'after-iteration');
  present(json, ended, () => words[ended.status]);
}

export async function dismiss({ project, note, json }: Input): Promise<void> {
  const dismissal = await dismissBlockers(findLongrunRoot(project), { note });

  present(json, dismissal, ({ blockers, notifications }) => {
    const dismissed = notifications > 0 ? [...blockers, plural(notifications, 'failed notification')] : blockers;
    return dismissed.map((text) => `Dismissed: ${oneLine(text, 300)}`).join('\n') || 'Nothing is blocked.';
  });
  if (!json && dismissal.next !== null) tell(`Go on with: ${dismissal.next}`);
}

export function validate({ project, json }: Input): void {
  const validation = validateLongrun(findLongrunRoot(project));
  warn(validation.warnings);
  present(json, validation, ({ file }) => `${PASS} ${shownPath(file)} is valid.`);
}

export async function doctor({ project, json }: Input): Promise<ExitCode> {
  return presentDiagnosis(await diagnoseLongrun(findLongrunRoot(project)), json);
}

function longrunView(report: LongrunReport): string {
  const { status, objective, message, notebook, pid, liveRun, iterations, changedFiles, criteria } = report;
  const { notification, deliveryBlocker, next } = report;
  const mark = status === 'done' ? PASS : ['running', 'not-started', 'done-unverified'].includes(status) ? '•' : FAIL;
  const caveat = notebook?.phaseStatus === 'done' && status !== 'done' ? ' (not verified)' : '';
  const failures = (notification?.failures ?? []).flatMap(({ channel, error }) => wrapped(`${channel}: ${error}`));
  const confirmed = criteria.filter((criterion) => criterion.status === 'confirmed').length;

  const rows = labelled([
    ['Why', message && wrapped(message, 2000)],
    ['Supervisor', pid !== null && `pid ${pid}`],
    ['Live run', liveRun && `agentctl watch ${liveRun}`],
    ['Worktree', report.worktree && shownPath(report.worktree)],
    ['Notes', !isWithin(report.project, report.notes) && shownPath(report.notes)],
    ['Phase', notebook && `${oneLine(notebook.currentPhase, 80)}: ${notebook.phaseStatus}${caveat}`],
    ['Work', report.task && `${plural(iterations, 'iteration')}, ${plural(changedFiles.length, 'file')} changed`],
    ['Checks', report.task && describeChecks(report)],
    ['Proof', report.proofSummary && wrapped(report.proofSummary)],
    ['Criteria', status === 'done' && `${confirmed} confirmed by review, ${criteria.length - confirmed} only claimed`],
    ['Spent', report.task && describeSpending(report)],
    ['Blockers', status !== 'blocked' && firstFew(notebook?.blockers ?? [], 5, (blocker) => wrapped(blocker))],
    ['Next actions', status !== 'done' && firstFew(notebook?.nextActions ?? [], 3, (action) => wrapped(action))],
    ['Not merged', describeUnmerged(report).map(printable)],
    ['Notified', notification?.delivered.join(', ')],
    ['Not notified', deliveryBlocker ? wrapped(deliveryBlocker, 1500) : failures],
    ['Next', next && style.bold(printable(next))],
  ]);
  return `${mark} ${style.bold(`longrun: ${status}`)}  ${oneLine(objective)}\n${rows}`;
}
