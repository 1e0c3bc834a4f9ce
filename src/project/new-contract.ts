import path from 'node:path';
import type { Contract, TaskType } from '../contract/contract.ts';
import { draftContract, slugify } from '../contract/draft.ts';
import { contractFileName } from '../contract/names.ts';
import { parseContract } from '../contract/parse.ts';
import { respellScope } from '../contract/respell-paths.ts';
import { locate } from '../git/locate.ts';
import { runsOfTask } from '../ledger/runs.ts';
import { findTask, type TaskName } from '../ledger/tasks.ts';
import { contractsFolderOf } from './config.ts';
import { createFile } from './edits.ts';
import { projectOf } from './identity.ts';

export interface ContractRequest {
  title: string;
  taskType: TaskType;
  phaseId: string;
  taskId?: string | undefined;
  scope: string[];
  verify: string[];
  worker?: string | undefined;
}

/** Writes a valid contract from the template for its type. */
export function newContract(folder: string, request: ContractRequest): Contract {
  const { phaseId, title, taskId = slugify(title) } = request;
  const task = { projectKey: projectOf(folder).key, phaseId, taskId };
  const scope = respellScope(request.scope, locate(folder).tree);
  return writeNextContract(contractsFolderOf(folder), task, (dispatchId) =>
    draftContract({ ...request, ...task, scope, dispatchId }),
  );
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
