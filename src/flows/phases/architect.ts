import fs from 'node:fs';
import path from 'node:path';
import { historyOf } from '../../attempts/history.ts';
import { slugify } from '../../contract/draft.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { projectOf } from '../../project/identity.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { decodeText, normalizeText } from '../../system/decode.ts';
import { AgentctlError, EXIT, usageError } from '../../system/errors.ts';
import { ifPresent, readOwnJson, removeTree, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { renderTemplate } from '../../system/package.ts';
import { displayPath } from '../../system/paths.ts';
import { fenced, oneLine, shellWord } from '../../system/text.ts';
import { writeFlowContract } from '../runtime/contracts.ts';
import { type FlowObserver, RunDriver } from '../runtime/driver.ts';
import { type DraftedStep, draftFolder, draftState, planFilesIn, planningPath, writeSteps } from './drafts.ts';
import { describeLintFinding, errorsIn, type LintFinding, lintDraft } from './lint.ts';
import { findPlan, type PhasePlan, readPlanIn, stepKind } from './plan-files.ts';
import { projectChecks, requiredReading } from './project.ts';

/* The architect is the agent that drafts a phase's steps. Here it is given its brief, is run, and has its report read. */

const PLANNING_PHASE = 'phase-planning';
const LARGEST_SOURCE_KIB = 256;

/** A line such as `=== step 0: parser ===`, or `=== end ===`. */
const MARKER = /^[ \t]*={3,}[ \t]*(?:step[ \t]*(\d{1,6})\b(.*?)|end[ \t]*)(?<!=)={3,}[ \t]*$/gim;

/** Saved while a run's result has not been read, so that an interrupted command can find the run again. */
interface PendingRun {
  /** A hash of what was asked. */
  request: string;
  dispatchId: string;
}

interface ArchitectRequest {
  root: string;
  name: string;
  brief: string;
  worker: string | undefined;
}

/** The steps from one run of the architect. There are no steps if its report could not be read. */
interface ArchitectAnswer {
  result: SealedResult;
  steps: DraftedStep[];
  findings: LintFinding[];
  flaws: string[];
}

export interface PlanSource {
  goal?: string | undefined;
  /** A file that describes the goal. */
  from?: string | undefined;
}

/** The body of the architect's contract. An approved plan of this name is given to it to revise. */
export async function architectBrief(root: string, name: string, source: PlanSource): Promise<string> {
  const plan = findPlan(root, name);
  const fromFile = source.from === undefined ? '' : readSource(source.from);
  const goals = [source.goal ?? '', fromFile].filter((text) => /\S/.test(text));
  if (goals.length === 0) {
    const message = source.from === undefined ? 'There is nothing to plan from.' : `${source.from} is empty.`;
    const hint = `Give a goal, or a file that holds one: agentctl phase plan ${shellWord(name)} --from plan.md`;
    throw usageError('USAGE', message, hint);
  }

  const { config } = loadProjectConfig(root);
  const validation = projectChecks(root, config).checks.map(({ command }) => command);
  const isDraftNewer = plan === undefined || draftState(root, name) === 'unapproved';

  return renderTemplate('phases/plan.md', {
    name: oneLine(name),
    goal: goals.map((text) => fenced(text, 'markdown')).join('\n\n'),
    validation:
      validation.length === 0
        ? "The project has no validation of its own, so a step's commands are its only proof."
        : `After each step's own commands, agentctl validates the whole project with:\n\n${fenced(validation.join('\n'))}`,
    earlier: earlierVersion(isDraftNewer ? draftFolder(root, name) : plan.folder),
    completed: completedSteps(plan),
    reading: await requiredReading(root, config),
  });
}

function readSource(file: string): string {
  const bytes = ifPresent(() => fs.readFileSync(file));
  if (bytes === undefined) throw usageError('NOT_A_FILE', `--from ${file} is not a file.`, 'Check the path.');

  if (bytes.length > LARGEST_SOURCE_KIB * 1024) {
    const hint = 'Split it into several phases, or name the file in a goal for the architect to read.';
    throw usageError('PLAN_TOO_LARGE', `${displayPath(path.resolve(file))} is over ${LARGEST_SOURCE_KIB} KiB.`, hint);
  }
  return decodeText(bytes, path.resolve(file));
}

/** File by file, so that a draft whose index is broken is shown too. */
function earlierVersion(folder: string): string {
  const files = planFilesIn(folder).map((name) => {
    const file = path.join(folder, name);
    return `### ${oneLine(name)}\n\n${fenced(decodeText(fs.readFileSync(file), file))}`;
  });
  return files.length === 0 ? '' : renderTemplate('phases/plan-earlier.md', { files: files.join('\n\n') }).trim();
}

function completedSteps(plan: PhasePlan | undefined): string {
  const lines = (plan?.steps ?? [])
    .filter((step) => stepKind(step) === 'completed')
    .map(({ step, name, summary }) => `${step} ${name}: ${typeof summary === 'string' ? summary : 'done'}`);
  const steps = fenced(lines.map((line) => oneLine(line, 400)).join('\n'));
  return lines.length === 0 ? '' : renderTemplate('phases/plan-completed.md', { steps }).trim();
}

/** Asks the architect, and once more if its steps cannot be used. Returns the last answer that has steps. */
export async function askForSteps(request: ArchitectRequest, observer: FlowObserver) {
  const first = readAnswer(await askArchitect(request, observer), request);
  const answers = [first];

  if (first.flaws.length > 0 && !hasFailed(first.result)) {
    observer.onMessage?.(`The steps cannot be used as they are. Asking once more.\n  ${first.flaws.join('\n  ')}`);
    const quoted = { flaws: fenced(first.flaws.join('\n')), report: fenced(first.result.report ?? '') };
    const addition = renderTemplate('phases/plan-again.md', quoted);
    answers.push(readAnswer(await askArchitect(request, observer, addition), request));
  }

  const chosen = answers.findLast(({ steps }) => steps.length > 0);
  if (chosen === undefined) throw noDraftError(answers.at(-1) ?? first);
  return { ...chosen, runs: answers.map(({ result }) => result.runId) };
}

/** Runs the architect, read-only. If an interrupted command asked the same, it waits for that command's run instead. */
async function askArchitect({ root, name, brief, worker }: ArchitectRequest, observer: FlowObserver, addition = '') {
  const task = { projectKey: projectOf(root).key, phaseId: PLANNING_PHASE, taskId: slugify(name) };
  const pendingFile = planningPath(root, name, 'unread.json');
  const request = sha256(JSON.stringify([brief, worker]));
  const driver = new RunDriver(observer);

  const pending = readOwnJson<PendingRun>(pendingFile);
  const runs = pending?.request === request ? historyOf(task).runs : [];
  const started = runs.findLast(({ dispatchId }) => dispatchId === pending?.dispatchId);

  const start = () => {
    const contract = writeFlowContract(
      task,
      { taskType: 'research', role: 'architect', workspace: root, scope: [], outOfScope: [], checks: [] },
      `${brief}\n${addition}`,
    );
    writeAtomically(pendingFile, JSON.stringify({ request, dispatchId: contract.dispatchId } satisfies PendingRun));
    return driver.run(contract, { worker });
  };

  const result = await (started === undefined ? start() : driver.follow(started.id));
  fs.rmSync(pendingFile, { force: true });
  return result;
}

function readAnswer(result: SealedResult, { root, name }: ArchitectRequest): ArchitectAnswer {
  const unusable = (flaw: string) => ({ result, steps: [], findings: [], flaws: [flaw] });
  if (hasFailed(result)) return unusable('The run failed.');
  if (result.outputTruncated) return unusable('The answer was too long, and was cut. Write fewer or shorter steps.');

  const read = parseArchitectReport(result.report ?? '');
  if ('flaw' in read) return unusable(read.flaw);

  const trial = planningPath(root, name, 'trial');
  try {
    removeTree(trial);
    writeSteps(trial, root, name, read.steps);
    const findings = lintDraft(readPlanIn(root, name, trial), findPlan(root, name));
    return { result, steps: read.steps, findings, flaws: errorsIn(findings).map(describeLintFinding) };
  } finally {
    removeTree(trial);
  }
}

/** A malformed answer may still hold the steps, and is worth a second run if it does not. */
function hasFailed({ workerError }: SealedResult): boolean {
  return workerError !== null && workerError.code !== 'SCHEMA_MISMATCH';
}

function noDraftError({ result, flaws }: ArchitectAnswer): AgentctlError {
  const { workerError, runId, summary } = result;
  const see = `See \`agentctl await ${runId}\`.`;

  if (workerError === null || !hasFailed(result)) {
    const message = `No draft was written, since the architect's report could not be read. ${flaws.join(' ')}`;
    const hint = `${see} Try a narrower goal or another --worker.`;
    return new AgentctlError(EXIT.failed, 'PLAN_UNREADABLE', message, hint);
  }

  const [message, hint] =
    workerError.code === 'NEEDS_INPUT'
      ? [`The architect asks: ${oneLine(summary, 1500)}`, 'Repeat the command with the answer in the goal.']
      : [oneLine(workerError.message, 1500), `${see} Then repeat the command.`];
  return new AgentctlError(exitCodeOf(result), workerError.code, `No draft was written. ${message}`, hint);
}

/** The steps in an architect's report, or what is wrong with it. Text outside the markers is ignored. */
export function parseArchitectReport(report: string): { steps: DraftedStep[] } | { flaw: string } {
  const text = normalizeText(report);
  const markers = [...text.matchAll(MARKER)];

  const steps = markers.flatMap(({ 0: line, 1: number, 2: title = '', index }, position) => {
    if (number === undefined) return [];

    const content = text.slice(index + line.length, markers[position + 1]?.index).trim();
    return { step: Number(number), name: slugify(title), text: `${content}\n` };
  });

  if (steps.length === 0) return { flaw: 'It has no line of the form "=== step 0: name ===".' };

  const lastWithNumber = new Map(steps.map((drafted) => [drafted.step, drafted]));
  const repeated = steps.find((drafted) => lastWithNumber.get(drafted.step) !== drafted);
  return repeated === undefined ? { steps } : { flaw: `Two steps have the number ${repeated.step}.` };
}
