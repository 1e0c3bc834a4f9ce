import path from 'node:path';
import { foldersAbove } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { coverageMatcher } from './compare.ts';
import { createRules, RULE_FILE, rootedPatterns } from './ignore-rules.ts';
import { GIT_HOOKS, type Snapshot } from './snapshot.ts';
import { CACHE_FILES, CACHE_FOLDERS } from './special-files.ts';

/** How `retakeSnapshot(earlier, mayChange)` would record a file at this path, which need not exist yet. */
export function visibilityOf(earlier: Snapshot, file: string, mayChange: (ruleFile: string) => boolean) {
  const known = earlier.files.get(file);
  if (known !== undefined) return known.ignored ? 'ignored' : 'watched';
  if (file.startsWith(`${GIT_HOOKS}/`) || earlier.lens.pinnedFiles.includes(file)) return 'watched';

  const folders = [...foldersAbove(file)].reverse();
  const isSkipped = (folder: string) => CACHE_FOLDERS.has(path.posix.basename(folder));
  const isCache = CACHE_FILES.has(path.posix.basename(file)) || folders.some(isSkipped);
  if (isCache || file.split('/').includes('.git') || !coverageMatcher(earlier.lens)(file)) return 'unseen';

  const { workspace, prefix, lens, repositories } = earlier;
  const frozenRules = new Map(lens.ruleFiles);
  let rules = createRules(lens.outerRules);

  for (const folder of ['', ...folders.map((name) => `${name}/`)]) {
    if (folder !== '' && rules.ignores(prefix + folder)) return 'unseen';

    const isNested = repositories.some((repository) => `${repository.folder}/` === folder);
    const ruleFile = folder + RULE_FILE;
    const text = mayChange(ruleFile) ? readTextOrEmpty(path.join(workspace, ruleFile)) : frozenRules.get(ruleFile);
    rules = createRules(rootedPatterns(prefix + folder, text ?? ''), isNested ? undefined : rules);
  }
  return rules.ignores(prefix + file) ? 'ignored' : 'watched';
}
