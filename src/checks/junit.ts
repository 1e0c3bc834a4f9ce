import fs from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { decodeText } from '../system/decode.ts';
import { messageOf, orUndefined } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { isScriptPath } from './runners/node.ts';
import { addTestCounts, failedTests, type TestCounts } from './test-counts.ts';
import { TestList, type TestResults } from './test-results.ts';

/** `results` is null for XML of another kind. `flaw` completes "the report ...". */
type JunitReport = { results: TestResults | null } | { flaw: string };

const MOST_REPORT_BYTES = 64 * 1024 * 1024;
/** What writers call the suite that holds all others. */
const NAMELESS_SUITE = /^(|pytest|mocha tests|root suite|\(empty\))$/i;
/** What JUnit calls a failure in the set-up of a class. */
const SET_UP = /^(initializationError|classMethod|)$/;
const ENTITIES = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));

export function readJunit(file: string, root: string): JunitReport {
  try {
    if (fs.statSync(file).size > MOST_REPORT_BYTES) return { flaw: 'is over 64 MiB' };
    const bytes = fs.readFileSync(file);
    // Only the markup matters, and that is ASCII in every encoding but UTF-16.
    const xml = (orUndefined(() => decodeText(bytes, file)) ?? bytes.toString('latin1')).trimStart();

    // The parser alone takes a truncated file, and would count only the tests before the cut.
    const validity = XMLValidator.validate(xml);
    if (validity !== true) return { flaw: `is cut short or is not XML (${oneLine(validity.err.msg, 100)})` };

    const parser = new XMLParser({ ignoreAttributes: false, processEntities: false, parseTagValue: false });
    const list = new TestList(root);
    return {
      results: list.results(addTestCounts(readSuitesIn(parser.parse(xml), [], list))),
    };
  } catch (error) {
    return { flaw: `cannot be read (${oneLine(messageOf(error), 100)})` };
  }
}

/** `outer` names the suites around these. The name of a `testsuites` is that of the run, and may hold its time. */
function readSuitesIn(element: unknown, outer: string[], list: TestList): TestCounts[] {
  return [
    ...children(element, 'testsuites').map((suite) => readSuite(suite, '', outer, list)),
    ...children(element, 'testsuite').map((suite) => readSuite(suite, attribute(suite, 'name'), outer, list)),
  ];
}

function readSuite(suite: unknown, title: string, outer: string[], list: TestList): TestCounts {
  const suites = NAMELESS_SUITE.test(title) ? outer : [...outer, title];
  const counted = addTestCounts([
    ...readSuitesIn(suite, suites, list),
    ...children(suite, 'testcase').map((testCase) => readCase(testCase, suites, list)),
  ]);
  const stated = (name: string) => Math.max(0, Number.parseInt(attribute(suite, name), 10) || 0);
  const [failures, errors] = [stated('failures'), stated('errors')];

  // A suite can fail outside any of its cases: in its set-up, or by not loading.
  const failedOutsideCases = failedTests(counted) === 0 && failures + errors > countTodos(suite);
  if (failedOutsideCases) list.add(suites.length > 0 ? suites : [title || 'all tests'], 'failed', true);

  if (counted === null) return { run: stated('tests'), failures, errors, skipped: stated('skipped') };
  return failedOutsideCases ? { ...counted, failures, errors } : counted;
}

function readCase(testCase: unknown, suites: string[], list: TestList): TestCounts {
  const has = (name: string) => children(testCase, name).length > 0;
  const [name, owner] = [attribute(testCase, 'name'), attribute(testCase, 'classname')];

  const hasFailed = !isTodo(testCase) && (has('failure') || has('error'));
  const isSkipped = !hasFailed && (has('skipped') || /^(notrun|disabled)$/.test(attribute(testCase, 'status')));
  const isFlaky = has('flakyFailure') || has('flakyError');

  // Writers repeat the suite as the class, or the class in the name. node:test calls every class "test".
  const parts = [...new Set([...suites, owner === 'test' ? '' : owner])].filter((part) => part !== name);
  const isFile =
    SET_UP.test(name) ||
    (name === owner && suites.includes(name)) ||
    (parts.join('') === '' && isScriptPath(name)) ||
    [...children(testCase, 'error'), ...children(testCase, 'skipped')].some((cause) =>
      /^collection (failure|skipped)$/.test(attribute(cause, 'message')),
    );
  list.add(
    [...parts, isFile && SET_UP.test(name) ? '' : name],
    hasFailed ? 'failed' : isSkipped ? 'skipped' : isFlaky ? 'flaky' : 'passed',
    isFile,
  );

  const failures = Number(hasFailed && has('failure'));
  return { run: 1, failures, errors: Number(hasFailed) - failures, skipped: Number(isSkipped) };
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

/** The parser leaves entities alone, so that a report cannot define its own. */
function attribute(element: unknown, name: string): string {
  return String(children(element, `@_${name}`)[0] ?? '').replace(/&(#x?)?(\w{1,7});/g, (entity, radix, body) => {
    const code = Number.parseInt(body, radix === '#x' ? 16 : 10);
    return radix && code <= 0x10ffff ? String.fromCodePoint(code) : (ENTITIES.get(body) ?? entity);
  });
}

function children(element: unknown, name: string): unknown[] {
  if (typeof element !== 'object' || element === null || !(name in element)) return [];
  return [Reflect.get(element, name)].flat();
}
