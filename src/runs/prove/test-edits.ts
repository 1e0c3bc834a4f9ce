import { pathMatcher } from '../../contract/scope.ts';
import type { Redactor } from '../../evidence/redact.ts';
import type { Proof } from '../../evidence/result.ts';
import { TESTS_WEAKENED } from '../../evidence/status.ts';
import type { Branch } from '../../proof/index.ts';
import { readObject } from '../../snapshot/objects.ts';
import { readablePatch } from '../../snapshot/patch.ts';
import { escapePatch } from '../../snapshot/patch-text.ts';
import type { Change } from '../../snapshot/snapshot.ts';

/** A changed test file, for a person who has to decide on a hold. */
export interface TestEdit {
  file: string;
  /** The old tests of this file that no longer pass, or no longer run. */
  tests: string[];
  /** Its hidden characters are shown as escapes. */
  diff: string;
}

const MOST_FILES = 10;
const LARGEST_DIFF_BYTES = 6000;
const LARGEST_READ = 2 * 1024 * 1024;

/** The edits that a hold for changed tests is about, those with tests that no longer pass first. */
export async function describeTestEdits(proof: Proof, branch: Branch, redactor: Redactor): Promise<TestEdit[]> {
  if (!proof.reasons.some(({ code }) => code === TESTS_WEAKENED)) return [];

  const testFiles = new Set(proof.testFiles);
  const changes = branch.changes.filter((change) => testFiles.has(change.path));
  const texts = new Map(changes.map((change) => [change, readObject(change.before, LARGEST_READ)?.toString() ?? '']));
  const names = [...(proof.broken ?? []), ...(proof.missing ?? [])];
  const homes = new Map(names.map((name) => [name, fileOf(name, texts)]));

  const isListed = pathMatcher(branch.keys.changesTests ?? []);
  const shown = changes
    .map((change) => ({ change, tests: [...homes.keys()].filter((name) => homes.get(name) === change) }))
    .filter(({ change, tests }) => tests.length > 0 || !isListed(change.path))
    .sort((one, other) => other.tests.length - one.tests.length || isNew(one.change) - isNew(other.change))
    .slice(0, MOST_FILES);

  const edits: TestEdit[] = [];
  for (const { change, tests } of shown) {
    const patch = redactor.text(await readablePatch([change], branch.snapshot, LARGEST_DIFF_BYTES));
    edits.push({ file: change.path, tests, diff: escapePatch(patch, LARGEST_DIFF_BYTES) });
  }
  return edits;
}

const isNew = ({ before }: Change) => Number(before === null);

/** Some runners put the file into a test's name. For the others, the old text of the file has the test's title. */
function fileOf(name: string, oldTexts: Map<Change, string>): Change | undefined {
  const parts = name.split(/ > |::/);
  const title = parts.at(-1) ?? name;
  const titles = [title, /^\w+(?=[[/(])|(?<=\.)\w+$/.exec(title)?.[0] ?? title];
  const files = [...oldTexts];

  const [start = ''] = parts;
  const named = files.find(([{ path: file }]) => `/${file}`.endsWith(`/${start}`));
  if (named !== undefined) return named[0];
  return titles.map((one) => files.find(([, text]) => text.includes(one))).find(Boolean)?.[0];
}
