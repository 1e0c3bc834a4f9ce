import type { TextChange } from '../text-change.ts';
import { BUILD_FILE, RUNNER_FILE } from './file-names.ts';
import type { Project, SortedChange } from './project.ts';

export type { Project, SortedChange } from './project.ts';

export function sortChanges(changes: TextChange[], project: Project): SortedChange[] {
  return changes.map(({ path }) => {
    if (project.isTest(path) || RUNNER_FILE.test(path)) return { path, role: 'test' };
    return { path, role: BUILD_FILE.test(path) ? 'build' : 'source' };
  });
}

export function testFilesOf(project: Project): string[] {
  return project.files.filter((file) => project.isTest(file)).slice(0, 2000);
}

export function weakensBuildFile({ before, after }: TextChange): string | null {
  const count = (text: string | null) =>
    text?.match(/skipTests|testFailureIgnore|ignoreFailures|WILL_FAIL/g)?.length ?? 0;
  return count(after) > count(before) ? 'leaves tests out or ignores their failures' : null;
}
