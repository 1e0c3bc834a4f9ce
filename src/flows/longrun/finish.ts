import path from 'node:path';
import type { Config } from '../../config/schema.ts';
import { NOTEBOOK } from '../../notebook/format.ts';
import { saveGoodCopy } from '../../notebook/good-copy.ts';
import { appendEntry } from '../../notebook/notebook.ts';
import { timestamp } from '../../system/clock.ts';
import { oneLine, plural } from '../../system/text.ts';
import { announceUntil, projectName } from '../runtime/announce.ts';
import { concludeTask } from '../runtime/cycles.ts';
import { SUPERVISOR } from './contracts.ts';
import { goodCopyPath } from './last-good.ts';
import { deliveryBlocker, type Report, reportOf } from './report.ts';
import { describeChecks, describeRefusal, describeSpending } from './report-markdown.ts';
import { commandFor } from './root.ts';
import { type Session, type Stop, saveSession } from './session.ts';

const HEADLINES: Record<Stop['outcome'], string> = {
  done: 'Done',
  blocked: 'Blocked',
  limit: 'Stopped at a limit',
  stopped: 'Stopped',
  failed: 'Failed',
};

/** Notifies, and only then records the ending: a kill in between repeats a notification rather than losing one. */
export async function finish(session: Session, stop: Stop, config: Config): Promise<Report> {
  const { root, task, iterations } = session;
  const status = stop.outcome === 'done' || stop.outcome === 'blocked' ? stop.outcome : 'stopped';
  const title = `${HEADLINES[stop.outcome]}: ${projectName(root)}`;
  const message = messageFor(reportOf(session), stop);

  const notification = await announceUntil(undefined, { status, title, message }, { workspace: root, config });
  const ending = { ...stop, at: timestamp(), notification };
  const ended = { ...session, stretch: { ...session.stretch, ending } };

  try {
    if (stop.outcome === 'done')
      concludeTask(task, { kind: 'accepted', by: SUPERVISOR, note: null, runId: iterations.at(-1)?.runId ?? null });
    // Ctrl-C leaves the stretch open, as a kill does.
    if (stop.code !== 'FLOW_INTERRUPTED') saveSession(ended);

    const blocker = deliveryBlocker(notification);
    if (blocker !== null) appendEntry(root, 'blockers.md', `## Notification, ${ending.at}\n\n${blocker}`);
    if (stop.outcome !== 'failed' && stop.code !== 'FLOW_INTERRUPTED') saveGoodCopy(root, goodCopyPath(root));
  } catch (error) {
    // The fault that ended the run, such as a full disk, is the one to report.
    if (stop.outcome !== 'failed' && stop.code !== 'FLOW_INTERRUPTED') throw error;
  }
  return reportOf(ended);
}

function messageFor(report: Report, { message, next }: Stop): string {
  const { project, objective, iterations, changedFiles } = report;
  const facts = [
    `Project: ${project}`,
    `Objective: ${oneLine(objective, 300)}`,
    `Checks: ${describeChecks(report)}`,
    ...describeRefusal(report),
    `Work: ${plural(iterations, 'iteration')}, ${plural(changedFiles.length, 'file')} changed, ${describeSpending(report)}`,
    `Report: \`${commandFor('report', project)}\``,
    `Notes: ${path.join(project, NOTEBOOK)}`,
    ...(next === null ? [] : [`Next: \`${next}\``]),
  ];
  return `${oneLine(message, 2000)}\n\n${facts.map((fact) => `- ${fact}`).join('\n')}`;
}
