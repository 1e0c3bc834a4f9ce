import { definingRun, type TaskHistory } from '../attempts/task-state.ts';
import type { Config } from '../config/config.ts';
import { visibleChecks } from '../contract/contract.ts';
import { goalOf } from '../contract/goal.ts';
import { passedWithKnownFailures, proofSentence } from '../evidence/describe-proof.ts';
import { commitSubject } from '../git/commit-subject.ts';
import type { RunPlan } from '../job/plan.ts';
import { issueOf, type TaskCommit, type TaskIssue } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { isWorkOlderThan } from '../runs/notes/notes.ts';
import { readSealedResult } from '../runs/sealed.ts';
import { localRedactor } from '../runs/secrets.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { unique } from '../system/collections.ts';
import { listSome, oneLine, plural, printable } from '../system/text.ts';
import { lastSnapshotOf } from './current-work.ts';
import type { Delivery } from './delivery.ts';
import { bullets, code, plain, withoutReferences } from './delivery-text.ts';
import { describeAttempt } from './describe.ts';
import { notesOfTask } from './notes.ts';
import { type Description, withoutLocalPaths } from './pull-request-body.ts';

/* What a task's commit and its pull request say. Both are published, so they hold no secret and no path of this machine. */

export async function commitMessageOf(run: RunRecord, history: TaskHistory, tree: string, config: Config) {
  const { contract } = goalPlanOf(run, history);
  const issue = issueOf(run.taskRef);
  // Anyone may have written an issue's title.
  const title = issue === undefined ? contract.title : withoutReferences(contract.title);
  const subject = await commitSubject(tree, { ...contract, title: publisherFor(run)(title) }, config.commitMessage);
  return issue === undefined ? subject : `${subject}\n\nCloses #${issue.number}`;
}

export const titleOf = (run: RunRecord, history: TaskHistory): string =>
  publisherFor(run)(goalPlanOf(run, history).contract.title);

/** `repository` is the address of the one that gets the pull request. */
export function descriptionOf(
  run: RunRecord,
  history: TaskHistory,
  delivery: Delivery,
  { commit, repository }: { commit: TaskCommit; repository: string },
): Description {
  const publish = publisherFor(run);
  const untrusted = (text: string) => plain(publish(text));
  const issue = issueOf(run.taskRef);
  const reference = issue && referenceTo(issue, repository);
  const followUps = followUpsOf(run, history).map(untrusted);
  const earlier = earlierAnswersOf(run, history);
  const summaries = unique([...earlier, delivery].flatMap(({ summary }) => summary || []));

  const goal = [
    publish(asSection(goalPlanOf(run, history).contract, issue !== undefined)),
    followUps.length > 0 && `Asked for later:\n\n${bullets(followUps, (text) => text)}`,
    delivery.editsByHand.length > 0 &&
      `Mended by hand: ${listSome(unique(delivery.editsByHand.flatMap(({ files }) => files)).map((file) => code(file)))}.`,
    delivery.summary && `In the agent's words: ${summaries.map(untrusted).join(' Then: ')}`,
  ];
  const limitations = [
    ...delivery.limitations,
    ...unique(earlier.flatMap((answer) => answer.limitations))
      .filter((limitation) => !delivery.limitations.includes(limitation))
      .map((limitation) => `Before a follow-up: ${limitation}`),
    ...delivery.findings.map(
      ({ severity, file, message }) => `Review, ${severity}${file ? `, ${file}` : ''}: ${message}`,
    ),
    ...delivery.concerns.map(({ message }) => message),
    ...(delivery.acceptance?.note ? [`Accepted with this note: ${delivery.acceptance.note}`] : []),
  ];
  return {
    goal: goal.filter(Boolean).join('\n\n'),
    proof: describeProof(run, commit, publish),
    limitations: bullets(limitations, untrusted) || 'None was reported.',
    closing: reference && `Closes ${reference}`,
  };
}

function describeProof(run: RunRecord, { commit, checkedBy, wasCheckedAgain }: TaskCommit, publish: Publisher): string {
  if (checkedBy === null) return 'No check was run.';

  const result = readSealedResult(run);
  const { checks } = loadPlan(run.id).contract;
  const heldOut = checks.length - visibleChecks(checks).length;
  const commands = [
    ...visibleChecks(checks).map(({ command }) => code(oneLine(publish(command), 300))),
    ...(heldOut > 0 ? [plural(heldOut, 'held-out check')] : []),
  ];
  const sentence = proofSentence(result);
  const where = wasCheckedAgain ? 'In the checkout where the work was done: ' : '';
  const known = result.commands.some(passedWithKnownFailures) ? ', but for known failures' : '';

  return [
    sentence && `${where}${plain(publish(sentence))}.`,
    `agentctl ran these checks on the files of ${commit.slice(0, 12)}, and they passed${known}:`,
    bullets(commands, (command) => command),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The contract that states the goal. Later ones repeat it, or are about testing and reviewing the work. */
function goalPlanOf(run: RunRecord, history: TaskHistory): RunPlan {
  return loadPlan((definingRun(history) ?? run).id);
}

/** What was said of the proved work that a follow-up built on. The last worker speaks only of its own part. */
function earlierAnswersOf(run: RunRecord, { runs }: TaskHistory) {
  const proved = runs
    .map(describeAttempt)
    .filter(
      ({ taskType, deliverable, held, cycle }) =>
        taskType === 'implementation' && deliverable && !held && cycle < run.cycle,
    );
  return proved.flatMap(({ runId }) => observationsOf(runId).answer?.answer ?? []);
}

/** Those that the work has heard of. An answer is no use to a reader without its question. */
function followUpsOf(run: RunRecord, history: TaskHistory): string[] {
  return notesOfTask(run.taskRef)
    .filter((note) => !note.isForValidation && !isWorkOlderThan(history, run, note))
    .map(({ text, question }) => (question === null ? text : `${text} (asked: ${oneLine(question)})`));
}

/** The goal without the contract's title and comments, and with its headings below those of the description. */
function asSection(contract: RunPlan['contract'], hasIssue: boolean): string {
  // What follows this heading is the quoted issue, and what the worker is told about it.
  const goal = printable(goalOf(contract));
  const own = hasIssue ? goal.replace(/^## The issue$[\s\S]*/m, '') : goal;
  const text = own
    .replace(/^# .*/, '')
    .replace(/^```[\s\S]*?^```|`[^`\n]+`|(<!--[\s\S]*?-->)|^(#{1,2})(?= )/gm, (match, comment, hashes) =>
      comment ? '' : hashes ? '###' : match,
    );
  return text.replace(/^### .*\n*(?=^### |$(?![\s\S]))/gm, '').trim() || contract.title;
}

function referenceTo({ number, url }: TaskIssue, repository: string): string {
  return url.toLowerCase().startsWith(`${repository.toLowerCase()}/`) ? `#${number}` : url;
}

type Publisher = (text: string) => string;

export function publisherFor(run: RunRecord): Publisher {
  const plan = loadPlan(run.id);
  const redactor = localRedactor(plan, lastSnapshotOf(run)?.files.keys().filter(isEnvFile) ?? []);
  const roots = [plan.tree, plan.origin?.tree ?? plan.tree, plan.project.root];
  return (text) => withoutLocalPaths(redactor.text(text), roots);
}
