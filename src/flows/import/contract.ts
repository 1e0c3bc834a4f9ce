import path from 'node:path';
import { type ContractFields, goalAsWritten, renderContract } from '../../contract/draft.ts';
import { titleOf, withoutEndMark } from '../../contract/goal.ts';
import type { ListEntry } from '../../contract/list-entry.ts';
import { renderTemplate } from '../../system/package.ts';
import { oneLine } from '../../system/text.ts';
import { labelOf, type PlannedTask } from './plan.ts';

/** What all the contracts of one list have in common. */
export interface SharedFields extends Pick<ContractFields, 'worker' | 'workspace' | 'scope' | 'checks'> {
  list: Pick<ListEntry, 'path' | 'format' | 'tag'>;
  /** From the workspace root, or absolute for those outside it. */
  context: string[];
}

const USUAL_CRITERIA = ['No test is removed, skipped or weakened.', 'Every check passes.'];

export function renderListedTask(task: PlannedTask, { list, context, ...fields }: SharedFields): string {
  const { listed, key, phaseId, taskId, after, forPerson } = task;
  const title = titleOf(key.text) || taskId;
  const paragraph = (opening: string, items: string[]) => (items.length === 0 ? '' : `${opening}\n\n${bullets(items)}`);

  const body = renderTemplate('contracts/listed-task.md', {
    title: inline(title),
    goal: goalAsWritten([[key.id, key.text].filter(Boolean).join(' '), listed.details.trim()].join('\n\n').trim()),
    list: code(list.path),
    context: paragraph('Start with these documents:', context.map(code)),
    paths: paragraph('The task names these paths. They are a hint, and do not limit it:', listed.paths.map(code)),
    waitsFor: paragraph(
      'In the list, it comes after these, which are left to a person and may not be done. If it needs one, ask:',
      forPerson.map((other) => labelOf(other.key)),
    ),
    criteria: bullets([...(listed.criteria.length > 0 ? listed.criteria : ['The goal is met.']), ...USUAL_CRITERIA]),
  });

  const toCopy = context.filter((file) => !path.isAbsolute(file));
  const taskList = { ...list, ...key, ...(toCopy.length > 0 && { context: toCopy }) };
  const dependsOn = after.map((other) => other.taskId);
  // The lists are always written, so that no section of the task's text is read in their place.
  const own = { phaseId, taskId, dispatchId: 'd1', taskType: 'implementation', title, outOfScope: [] } as const;
  return renderContract({ ...fields, ...own, dependsOn, taskList }, `${body.trimEnd()}\n`);
}

const code = (file: string) => `\`${file}\``;
const inline = (text: string) => withoutEndMark(oneLine(text, 5000)).replaceAll('<!--', '&lt;!--');
const bullets = (items: string[]) => items.map((item) => `- ${inline(item)}`).join('\n');
