import type { TaskType } from '../../contract/contract.ts';
import { newContract } from '../../project/new-contract.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';

interface Input extends CommonInput {
  title: string;
  type: TaskType;
  phase: string;
  task?: string;
  scope?: string[];
  verify?: string[];
  worker?: string;
}

export function run({ title, type, phase, task, scope = [], verify = [], worker, json }: Input): ExitCode {
  const contract = newContract(process.cwd(), {
    title,
    taskType: type,
    phaseId: phase,
    taskId: task,
    scope,
    verify,
    worker,
  });
  const { path, phaseId, taskId, dispatchId } = contract;

  warn(contract.warnings);
  present(json, { contract: path, phaseId, taskId, dispatchId }, () =>
    process.stdout.isTTY ? displayPath(path) : path,
  );
  if (!json) tell(`Fill in the goal and the criteria, then: agentctl dispatch ${shellWord(displayPath(path))} --wait`);
  return EXIT.ok;
}
