import path from 'node:path';
import { discoverChecks } from '../checks/discover.ts';
import { type Contract, isReportTask, type TaskType } from '../contract/contract.ts';
import { draftContract, slugify } from '../contract/draft.ts';
import { titleOf } from '../contract/goal.ts';
import { contractFileName } from '../contract/names.ts';
import { parseContract } from '../contract/parse.ts';
import { respellScope } from '../contract/respell-paths.ts';
import { locate } from '../git/locate.ts';
import { runsOfTask } from '../ledger/runs.ts';
import { findTask, type TaskName } from '../ledger/tasks.ts';
import { normalizeText } from '../system/decode.ts';
import { usageError } from '../system/errors.ts';
import { contractsFolderOf, loadProjectConfig } from './config.ts';
import { createFile } from './edits.ts';
import { projectOf } from './identity.ts';

export interface ContractRequest {
  /** By default, the start of the goal. */
  title?: string | undefined;
  goal?: string | undefined;
  taskType: TaskType;
  phaseId: string;
  taskId?: string | undefined;
  scope: string[];
  verify: string[];
  worker?: string | undefined;
}

/** Writes a valid contract from the template for its type. */
export function newContract(folder: string, request: ContractRequest): Contract {
  const goal = request.goal === undefined ? undefined : normalizeText(request.goal).trim();
  const { phaseId, title = titleOf(goal ?? ''), taskId = slugify(title) } = request;
  if (goal === '' || (title === '' && request.title === undefined)) {
    const message = goal === undefined ? 'A title or a goal is needed.' : 'The goal is empty.';
    throw usageError('USAGE', message, 'Say what is to be done: agentctl new --goal "Reject expired tokens"');
  }

  const { tree } = locate(folder);
  const task = { projectKey: projectOf(folder).key, phaseId, taskId };
  const scope = respellScope(request.scope, tree);
  const needsChecks = request.verify.length === 0 && !isReportTask(request.taskType);
  const defaults = { scope: ['.'], verify: needsChecks ? checksOfProject(tree) : [] };

  return writeNextContract(contractsFolderOf(folder), task, (dispatchId) =>
    draftContract({ ...request, ...task, title, goal, scope, defaults, dispatchId }),
  );
}

function checksOfProject(tree: string): string[] {
  const { verify } = loadProjectConfig(tree).config;
  return verify.length > 0 ? verify : discoverChecks(tree).checks.map(({ command }) => command);
}

/** Writes a task's contract under its first free dispatch id: d1, d2 and so on. Never replaces a file. */
export function writeNextContract(folder: string, task: TaskName, render: (dispatchId: string) => string): Contract {
  const record = findTask(task);
  const used = new Set(record === undefined ? [] : runsOfTask(record.ref).map((run) => run.dispatchId));

  const numbered = [...used].filter((id) => /^d\d+$/.test(id)).length;

  for (let number = Math.max(numbered, Math.min(used.size, 1)) + 1; ; number++) {
    const dispatchId = `d${number}`;
    if (used.has(dispatchId)) continue;

    const file = path.join(folder, contractFileName({ ...task, dispatchId }));
    const text = render(dispatchId);
    const contract = parseContract(text, file);
    if (createFile(file, text)) return contract;
  }
}
