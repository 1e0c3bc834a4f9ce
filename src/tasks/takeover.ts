import fs from 'node:fs';
import path from 'node:path';
import { notInTakeover, personsCheckCommand, refuseIfClosedOrHalted } from '../attempts/admission.ts';
import { loadHistory } from '../attempts/history.ts';
import { definingRun, TAKEOVER_ATTEMPTS, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { type Contract, type TaskType, visibleChecks } from '../contract/contract.ts';
import { END_OF_GOAL, goalOf } from '../contract/goal.ts';
import { contractFileName } from '../contract/names.ts';
import { describeNotes, describeOpenFindings } from '../job/describe-notes.ts';
import type { RunPlan } from '../job/plan.ts';
import type { RunRecord } from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { HELD_OUT_CHECK } from '../proof/index.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { openFindingsOf } from '../runs/notes/findings.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { writeAtomically } from '../system/files.ts';
import { renderTemplate } from '../system/package.ts';
import { displayPath } from '../system/paths.ts';
import { fenced, listSome, oneLine, shellWord } from '../system/text.ts';
import { currentWork, diffOf, redact, type TaskWork } from './current-work.ts';
import { type Attempt, describeAttempt } from './describe.ts';
import { type FollowUpFields, folderFor, renderFollowUp, validationBody } from './follow-up.ts';
import { notesOfTask } from './notes.ts';

/** The scope and the checks are the first contract's. The lead edits the source, so it is shown no held-out check. */
export interface Takeover extends Pick<Contract, 'phaseId' | 'taskId' | 'title' | 'scope' | 'outOfScope' | 'checks'> {
  workspace: string;
  attempts: Attempt[];
  runsLeft: number;
  /** The testing contract, then the validation contract. */
  drafts: string[];
  /** The commands with which a person goes on. */
  forPerson: { check: string; continue: string };
  /** All of the above for a lead agent, with the diff so far and the rules, in Markdown. */
  brief: string;
}

const LARGEST_DIFF_BYTES = 20_000;

export async function takeOver(folder: string, name: string): Promise<Takeover> {
  return briefTakeover(await findTaskNamed(folder, name));
}

/** Briefs the lead, and drafts the contracts with which its edits are checked. Can be repeated. */
export async function briefTakeover(task: TaskRecord, draftFolder?: string): Promise<Takeover> {
  const history = loadHistory(task.ref);
  const { firstRun, plan, work } = await takeoverOf(history);
  const { runs, used } = taskStatusOf(history);
  const { title, scope, outOfScope, checks } = plan.contract;

  const folder = draftFolder ?? folderFor(plan);
  const testing = renderTemplate('follow-ups/testing.md', { goal: goalOf(plan.contract), endOfGoal: END_OF_GOAL });
  const drafts = [draft(plan, history.runs, 'testing', testing, folder)];
  if (checks.length > 0) drafts.push(draft(plan, history.runs, 'validation', validationBody(work), folder));
  const attempts = runs.map(describeAttempt);
  const runsLeft = TAKEOVER_ATTEMPTS - used.takeover;

  const brief = renderTemplate('follow-ups/takeover-brief.md', {
    title: oneLine(title),
    task: shellWord(history.name),
    scope:
      describeScope(plan.contract) +
      (plan.origin ? `\n- Edit the task's worktree, not your own checkout: \`${plan.workspace}\`` : ''),
    attempts: fenced(attempts.map(describeForBrief).join('\n\n')),
    notes: describeNotes(notesOfTask(task.ref)),
    findings: describeOpenFindings(openFindingsOf(history)),
    violations: work.violations.length === 0 ? '' : describeViolations(work, runs),
    diff: fenced((await diffOf(work, LARGEST_DIFF_BYTES)) || 'Nothing has changed.', 'diff'),
    runsLeft: `${runsLeft} of ${TAKEOVER_ATTEMPTS}`,
    drafts: fenced(drafts.map((file) => `agentctl dispatch ${shellWord(displayPath(file))} --wait`).join('\n'), 'sh'),
  });

  const { phaseId, taskId, workspace } = firstRun;
  const facts = { phaseId, taskId, title, workspace, scope, outOfScope, attempts, runsLeft, drafts };
  const forPerson = {
    check: personsCheckCommand(history),
    continue: `agentctl continue ${shellWord(history.name)} "<note>"`,
  };
  return { ...facts, forPerson, checks: visibleChecks(checks), brief: redact(brief, work) };
}

/** The first plan and the work of a task that is in takeover. Refuses any other. */
export async function takeoverOf(history: TaskHistory) {
  refuseIfClosedOrHalted(history);
  const firstRun = definingRun(history);
  if (firstRun === undefined || taskStatusOf(history).state !== 'takeover') throw notInTakeover(history);

  return { firstRun, plan: loadPlan(firstRun.id), work: await currentWork(firstRun, history) };
}

/** A draft that is still waiting to be dispatched is kept, with whatever the lead has made of it. */
function draft(plan: RunPlan, runs: RunRecord[], taskType: TaskType, body: string, folder: string): string {
  const used = new Set(runs.map(({ dispatchId }) => dispatchId));
  let number = 1;
  while (used.has(`${taskType}-${number}`)) number += 1;

  // A testing run changes only test files whatever its scope, and the first scope may hold none.
  const fields: FollowUpFields = taskType === 'testing' ? { taskType, scope: ['**'] } : { taskType };
  const dispatchId = `${taskType}-${number}`;
  const file = path.join(folder, contractFileName({ ...plan.contract, dispatchId }));
  if (!fs.existsSync(file)) writeAtomically(file, renderFollowUp(plan, fields, body, folder, dispatchId));
  return file;
}

function describeScope({ scope, outOfScope, checks }: Contract): string {
  const list = (items: string[]) => items.map((item) => `\`${oneLine(item)}\``).join(', ');
  const commands = checks.map(({ command, holdout }) => (holdout === undefined ? command : HELD_OUT_CHECK));

  return [
    `- In scope: ${list(scope) || 'the whole workspace'}`,
    ...(outOfScope.length > 0 ? [`- Out of scope: ${list(outOfScope)}`] : []),
    `- Checks: ${list(commands) || 'none. Add one to the draft: nothing is accepted without'}`,
  ].join('\n');
}

export function describeForBrief(described: Attempt): string {
  const { runId, taskType, purpose, attempt, status, errorCode, reason, summary, modifiedFiles } = described;
  const kind =
    described.editedBy === null ? `${purpose === 'work' ? taskType : purpose} ${attempt}` : "a person's edits";
  return [
    `${kind}, run ${runId}: ${[status, errorCode].filter(Boolean).join(' ')}`,
    ...(reason === null ? [] : [`  why:     ${reason}`]),
    `  changed: ${oneLine(listSome(modifiedFiles), 1000) || 'nothing'}`,
    ...(summary === null ? [] : [`  said:    ${summary}`]),
  ].join('\n');
}

function describeViolations({ violations }: TaskWork, runs: RunRecord[]): string {
  const files = oneLine(listSome(pathsOf(violations)), 1000);
  return `Violations still stand against ${files}. Nothing passes until they are gone: \`agentctl undo ${runs.at(-1)?.id} --violations\`.`;
}
