import fs from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { decodeText } from '../system/decode.ts';
import { messageOf, orUndefined } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { addTestCounts, failedTests, type TestCounts } from './test-counts.ts';

/** `counts` is null for XML of another kind. `flaw` completes "the report ...". */
type JunitReport = { counts: TestCounts | null } | { flaw: string };

const MOST_REPORT_BYTES = 64 * 1024 * 1024;

export function readJunit(file: string): JunitReport {
  try {
    if (fs.statSync(file).size > MOST_REPORT_BYTES) return { flaw: 'is over 64 MiB' };
    const bytes = fs.readFileSync(file);
    // Only the markup matters, and that is ASCII in every encoding but UTF-16.
    const xml = (orUndefined(() => decodeText(bytes, file)) ?? bytes.toString('latin1')).trimStart();

    // The parser alone takes a truncated file, and would count only the tests before the cut.
    const validity = XMLValidator.validate(xml);
    if (validity !== true) return { flaw: `is cut short or is not XML (${oneLine(validity.err.msg, 100)})` };

    const parser = new XMLParser({ ignoreAttributes: false, processEntities: false, parseTagValue: false });
    return { counts: addTestCounts(suitesIn(parser.parse(xml)).map(countSuite)) };
  } catch (error) {
    return { flaw: `cannot be read (${oneLine(messageOf(error), 100)})` };
  }
}

function countSuite(suite: unknown): TestCounts {
  const counted = addTestCounts([...suitesIn(suite).map(countSuite), ...children(suite, 'testcase').map(countCase)]);
  const stated = (name: string) => Math.max(0, Number.parseInt(String(children(suite, `@_${name}`)[0]), 10) || 0);
  const [failures, errors] = [stated('failures'), stated('errors')];
  if (counted === null) return { run: stated('tests'), failures, errors, skipped: stated('skipped') };

  // A suite can fail outside any of its cases: in its set-up, or by not loading.
  const failedOutsideCases = failedTests(counted) === 0 && failures + errors > countTodos(suite);
  return failedOutsideCases ? { ...counted, failures, errors } : counted;
}

function countCase(testCase: unknown): TestCounts {
  const has = (name: string) => children(testCase, name).length > 0;
  const one = { run: 1, failures: 0, errors: 0, skipped: 0 };

  if (isTodo(testCase)) return { ...one, skipped: 1 };
  if (has('failure')) return { ...one, failures: 1 };
  if (has('error')) return { ...one, errors: 1 };
  return has('skipped') || children(testCase, '@_status')[0] === 'notrun' ? { ...one, skipped: 1 } : one;
}

/** node:test lets a test marked "todo" fail, and still reports the failure. */
function isTodo(testCase: unknown): boolean {
  return children(testCase, 'skipped').some((skipped) => children(skipped, '@_type')[0] === 'todo');
}

function countTodos(suite: unknown): number {
  const own = children(suite, 'testcase').filter(isTodo).length;
  return suitesIn(suite).reduce((sum: number, inner) => sum + countTodos(inner), own);
}

function suitesIn(element: unknown): unknown[] {
  return [...children(element, 'testsuites'), ...children(element, 'testsuite')];
}

function children(element: unknown, name: string): unknown[] {
  if (typeof element !== 'object' || element === null || !(name in element)) return [];
  return [Reflect.get(element, name)].flat();
}
