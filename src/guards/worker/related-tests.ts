import fs from 'node:fs';
import path from 'node:path';
import { languageOf } from '../../config/languages.ts';
import { pathMatcher } from '../../contract/scope.ts';
import type { Edit } from '../../shell/edits.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { visibilityOf } from '../../snapshot/visibility.ts';
import { walk } from '../../snapshot/walk.ts';
import { ifPresent } from '../../system/files.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { testFileMatcher } from '../../verdict/path-rules.ts';
import type { GuardedRun } from './run.ts';

const NOT_PRODUCTION = /(\.d\.[cm]?ts|\.config\.\w+|(^|\/)(__init__\.py|setup\.py|build\.rs|\.[^/]*))$/;
const NAMED_BY_FOLDER = /^(index|mod|lib|main)$/;
const TEST_AFFIX = /^(tests?[_-]|Test(?=[A-Z]))|([_-](unit)?tests?|[_-]spec|Tests?|TestCase|Spec|IT)$/;

/** Objects to the first production file of these edits that has no test named after it. */
export function missingRelatedTest(edits: Edit[], run: GuardedRun): string | null {
  const { plan, root, standingViolations } = run;
  // In a takeover the lead may write no test, and so could never comply.
  if (plan.purpose === 'lead') return null;

  const { relatedTests } = plan.config.guards;
  const isTest = testFileMatcher(plan);
  const written = edits
    .filter(({ file, isRemoval, isRestoration }) => !isRemoval && !isRestoration && isWithin(root, file))
    .map(({ file }) => relativePath(root, file));

  const production = written.filter((file) => {
    const language = languageOf(file);
    const isGuarded = language && (Array.isArray(relatedTests) ? relatedTests.includes(language) : relatedTests);
    if (!isGuarded || isTest(file) || NOT_PRODUCTION.test(file) || standingViolations.includes(file)) return false;
    return visibilityOf(run.baseline(), file, () => false) === 'watched' && !hasInlineTests(path.join(root, file));
  });
  if (production.length === 0) return null;

  const tests = [...written, ...filesNow(run.baseline())].filter(isTest);
  const covered = new Set(tests.map((test) => subjectKey(test, stemOf(test).replace(TEST_AFFIX, ''))));
  const untested = production.find((file) => !namesOf(file).some((name) => covered.has(subjectKey(file, name))));
  if (untested === undefined) return null;

  const advice = `First write one that is named after it, such as ${oneLine(exampleFor(untested))}.`;
  const otherwise = 'If the scope allows no test, stop and answer with the status "blocked".';
  return `${oneLine(untested)} has no related test file. ${advice} ${otherwise}`;
}

function namesOf(file: string): string[] {
  const stem = stemOf(file);
  return NAMED_BY_FOLDER.test(stem) ? [stem, path.posix.basename(path.posix.dirname(file))] : [stem];
}

function stemOf(file: string): string {
  return path.posix.basename(file).split('.')[0] ?? '';
}

/** `RingBuffer.hpp` and `ring_buffer_test.cpp` have the same. */
function subjectKey(file: string, name: string): string {
  return `${languageOf(file)}:${name.toLowerCase().replace(/[_-]/g, '')}`;
}

function exampleFor(file: string): string {
  const [language, stem, extension] = [languageOf(file), stemOf(file), path.extname(file)];
  if (language === 'cpp') return `${stem}_test.cpp`;
  if (language === 'javascript') return `${stem}.test${/^\.[cm]?ts/.test(extension) ? '.ts' : '.js'}`;
  return `${stem}${language === 'java' || language === 'csharp' ? 'Test' : '_test'}${extension}`;
}

function hasInlineTests(file: string): boolean {
  if (languageOf(file) !== 'rust') return false;
  return ifPresent(() => fs.readFileSync(file, 'utf8'))?.includes('#[cfg(test)]') ?? false;
}

function filesNow({ workspace, prefix, lens }: Snapshot): string[] {
  const rules = new Map(lens.ruleFiles);
  const { found } = walk({
    workspace,
    prefix,
    outerRules: lens.outerRules,
    ruleText: (file) => rules.get(file),
    isUnwatched: pathMatcher(lens.unwatched),
    staysSkipped: () => false,
    isRepository: () => false,
  });
  return found.map((file) => file.path);
}
