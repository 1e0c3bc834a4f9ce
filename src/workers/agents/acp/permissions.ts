import path from 'node:path';
import type { PermissionOption, RequestPermissionOutcome } from '@agentclientprotocol/sdk';
import { isMirrored } from '../../../contract/contract.ts';
import { isWithin, realPath, relativePath } from '../../../system/paths.ts';
import type { Assignment } from '../../assignment.ts';
import type { ToolCall } from './updates.ts';

const WRITING = ['edit', 'delete', 'move'];
const READING = ['read', 'search', 'think', 'fetch'];

/** The contract's answer to a permission request. What a command writes cannot be known here, and is judged afterwards. */
export function permits({ kind, paths, hasDiff }: ToolCall, assignment: Assignment): boolean {
  if (WRITING.includes(kind) || hasDiff) return paths.length > 0 && paths.every((file) => isWritable(file, assignment));
  // In another mode it might stop asking.
  if (kind === 'switch_mode') return false;
  return READING.includes(kind) || !isMirrored(assignment.taskType);
}

/** An answer holds for this one call. "Always" would also cover later files, and the agent may save it. */
export function choose(options: PermissionOption[], isPermitted: boolean): RequestPermissionOutcome {
  const option = options.find(({ kind }) => kind === (isPermitted ? 'allow_once' : 'reject_once'));
  return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
}

function isWritable(file: string, { cwd, mayWrite }: Assignment): boolean {
  const [root, target] = [realPath(cwd), realPath(path.resolve(cwd, file))];
  return isWithin(root, target) && mayWrite(relativePath(root, target));
}
