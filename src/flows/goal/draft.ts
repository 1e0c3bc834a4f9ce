import path from 'node:path';
import type { ProjectChecks } from '../../checks/discover.ts';
import { installedDefaultWorker, noWorkerInstalled } from '../../config/choose-worker.ts';
import { respellScope } from '../../contract/respell-paths.ts';
import { flawOfWorkspacePath, normalizeWorkspacePath } from '../../contract/workspace-path.ts';
import type { Issue } from '../../git/gh.ts';
import type { Overrides } from '../../job/plan.ts';
import type { GoalOptions } from '../../ledger/goals.ts';
import { usageError } from '../../system/errors.ts';
import { isWithin, realPath, relativePath } from '../../system/paths.ts';
import type { FlowContractFields } from '../runtime/contracts.ts';
import { agentNamed, requireInstalled } from '../runtime/workers.ts';
import { checksFor, type GoalPlace, noChecks } from './setup.ts';
import { type GoalText, goalTextOf } from './text.ts';

export interface GoalRequest
  extends GoalOptions,
    Pick<Overrides, 'worker' | 'model' | 'worktree' | 'sandbox' | 'timeoutSeconds'> {
  goal?: string | undefined;
  /** The number of an issue of the project's repository. */
  issue?: number | undefined;
  /** By default, it is made from the title. */
  name?: string | undefined;
  verify?: string[] | undefined;
  /** These paths start at the folder in which the command was typed. */
  scope?: string[] | undefined;
  changesTests?: string[] | undefined;
  knownFailures?: string[] | undefined;
  /** Workers that each try the goal in a worktree of their own. */
  race?: string[] | undefined;
}

/** All that a goal's contracts say, before it has a name. */
export interface GoalDraft extends GoalText {
  fields: FlowContractFields;
  /** There is one contract for each. */
  workers: string[];
  /** Whether agentctl chose the worker, for being installed. */
  isWorkerFound: boolean;
  checks: ProjectChecks;
  issue: Issue | undefined;
}

/** Writes nothing. Throws if the goal could not be worked on. */
export function draftGoal(place: GoalPlace, request: GoalRequest, issue: Issue | undefined): GoalDraft {
  const text = goalTextOf(request.goal ?? '', issue);
  const checks = checksFor(place, request.verify);
  if (checks.checks.length === 0) throw noChecks(place);

  const { model, worktree = true, sandbox, timeoutSeconds, knownFailures, race, worker } = request;
  const wholeProject = ['**'];
  const fields: FlowContractFields = {
    taskType: 'implementation',
    title: text.title,
    workspace: place.workspace,
    // The lists are always written, so that no section of the goal's text is read in their place.
    scope: pathsFrom(place, request.scope) ?? wholeProject,
    outOfScope: [],
    checks: checks.checks,
    ...{ model, worktree, sandbox, timeoutSeconds, knownFailures },
    changesTests: pathsFrom(place, request.changesTests),
  };

  const isWorkerFound = race === undefined && worker === undefined && !place.namesWorker;
  return { ...text, fields, workers: workersFor(place, request), isWorkerFound, checks, issue };
}

function workersFor(place: GoalPlace, { race, worker, model, worktree }: GoalRequest) {
  const refuse = (message: string, hint: string) => usageError('USAGE', message, hint);

  if (race !== undefined) {
    if (race.length < 2) throw refuse('A race needs two workers or more.', 'Name them, as in --race codex,claude.');
    if (worker !== undefined || model !== undefined) {
      const hint = 'Leave that out. To race two models, configure a worker for each under "workers".';
      throw refuse(`--race cannot be combined with --${worker === undefined ? 'model' : 'worker'}.`, hint);
    }
    if (worktree === false) throw refuse('Each worker of a race needs a worktree.', 'Leave out --no-worktree.');
  }

  const { config, workspace } = place;
  return (race ?? [worker ?? installedDefaultWorker(place, workspace)]).map((name) => {
    if (name === null) throw noWorkerInstalled();
    const agent = agentNamed(config, name, 'The worker none does no work.', 'Name an agent with --worker.');
    requireInstalled(config, agent, workspace);
    return agent.name;
  });
}

/** From the root of the workspace, as a contract lists them. */
export function pathsFrom({ workspace, folder }: GoalPlace, typed: string[] | undefined): string[] | undefined {
  if (typed === undefined || typed.length === 0) return undefined;

  const entries = typed.map((entry) => {
    const isInside = path.isAbsolute(entry) && isWithin(workspace, realPath(entry));
    const fromRoot = isInside
      ? relativePath(workspace, realPath(entry)) || '.'
      : path.isAbsolute(entry)
        ? entry
        : path.posix.join(folder, entry.replaceAll('\\', '/'));
    const flaw = flawOfWorkspacePath(fromRoot);
    if (flaw !== null) throw usageError('USAGE', `${flaw.message}.`, flaw.fix);
    return normalizeWorkspacePath(fromRoot);
  });
  return respellScope(entries, workspace);
}
