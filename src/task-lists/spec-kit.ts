import path from 'node:path';
import { filesIn, folderWith } from './markdown/find.ts';
import { markdownFormat } from './markdown/format.ts';
import type { Step } from './markdown/order.ts';
import { ancestry, type Item } from './markdown/outline.ts';

export const specKit = markdownFormat({
  name: 'spec-kit',
  taskId: /^(?!(?:SC|N?FR|AC|CHK|US)-?\d)/,
  openMarks: ['/', '>'],
  doneMark: 'X',
  context: (file) => [
    ...filesIn(path.dirname(file), 'spec.md', 'plan.md', '{data-model,research,quickstart}.md', 'contracts/**'),
    ...filesIn(folderWith('.specify', file), '.specify/memory/constitution.md'),
  ],
  finish: addStoryTests,
});

/** A story's test can only pass once all of it is built, so it is a criterion of its last task. The others are told of it. */
function addStoryTests(steps: Map<Item, Step>): Step[] {
  const lastOfSection = new Map(
    [...steps].flatMap(([item, step]) => ancestry(item.section).map((section) => [section, step] as const)),
  );

  for (const [section, { task }] of lastOfSection) {
    const labelled = section.prose.map(
      ({ text }) => /^\*\*(?:Independent Test[^*]*|Checkpoint:?)\*\*:?\s*(\S.*)/i.exec(text)?.[1],
    );
    task.criteria.push(...labelled.filter((text) => text !== undefined));
  }
  return [...steps.values()];
}
