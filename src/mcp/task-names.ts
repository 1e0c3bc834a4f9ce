import { withTasksOf } from '../runs/find.ts';
import type { Tool } from './tool.ts';
import { workspace } from './tools/fields.ts';

const taskFolder = workspace.describe('If runId is a task name').optional();

/** A `runId` may be the name of a task, and the server's own folder need not be that task's project. */
export function withTaskNames(tool: Tool): Tool {
  if (!('runId' in tool.input.shape) || 'workspace' in tool.input.shape) return tool;

  return {
    ...tool,
    input: tool.input.extend({ workspace: taskFolder }),
    call: ({ workspace: folder, ...input }, call) =>
      typeof folder === 'string' ? withTasksOf(folder, () => tool.call(input, call)) : tool.call(input, call),
  };
}
