import path from 'node:path';
import { filesIn, folderWith } from './markdown/find.ts';
import { markdownFormat } from './markdown/format.ts';

export const openSpec = markdownFormat({
  name: 'openspec',
  taskId: null,
  openMarks: [],
  doneMark: 'x',
  context: (file) => [
    ...filesIn(path.dirname(file), 'proposal.md', 'design.md', 'specs/**/*.md'),
    ...filesIn(folderWith('openspec', file), 'openspec/{config.yaml,project.md}'),
  ],
});
