import path from 'node:path';
import { parse as parseEnv } from 'dotenv';
import { readTextOrEmpty } from '../system/files.ts';
import { filesIn, folderWith } from './markdown/find.ts';
import { markdownFormat } from './markdown/format.ts';

const OPTIONAL_SECTIONS = 'Optional,Future,Future Enhancements,Nice to Have';

/** Also reads any check list that is in no other format. */
export const ralphCheckList = markdownFormat({
  name: 'ralph',
  taskId: null,
  openMarks: ['/', '>'],
  doneMark: 'x',
  context(file) {
    const folder = path.dirname(file);
    const folders = path.basename(folder) === '.ralph' ? [folder, path.dirname(folder)] : [folder];
    const specs = /fix_plan|implementation_plan/i.test(path.basename(file)) ? ['specs/**/*.md'] : [];
    return folders.flatMap((place) => filesIn(place, '{PROMPT,PROMPT_build,AGENT,@AGENT,AGENTS}.md', ...specs));
  },
  optionalSections(file) {
    const root = folderWith('.ralphrc', file);
    const settings = root === undefined ? {} : parseEnv(readTextOrEmpty(path.join(root, '.ralphrc')));
    return (settings.OPTIONAL_SECTIONS ?? OPTIONAL_SECTIONS).split(',').filter((name) => name.trim() !== '');
  },
});
