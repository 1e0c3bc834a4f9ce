import fs from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../system/errors.ts';
import { isJsonObject } from '../../system/files.ts';
import type { NamedTest } from '../test-names.ts';
import { countTests, type TestStatus } from '../test-results.ts';
import { FailureLog } from './failure-log.ts';
import type { Runner } from './runner.ts';
import { Summary } from './summary.ts';

const STATUSES: Record<string, TestStatus> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };
const PACKAGE_END = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/;
const MOST_RUNNING = 100_000;

/** The tests of a package, whose name comes only at its end. */
interface Package {
  /** Those that have started and not ended, each with the start of its output. */
  running: Map<string, string>;
  current: string;
  ended: NamedTest[];
  /** Whether its tests say when they start, as they do with `-v`. */
  isListed: boolean;
  hasUnlistedTests?: true;
}

/** Without `-v` or `-json`, Go does not say how many tests passed, so nothing is counted. A subtest is a test. */
export const go: Runner = {
  name: 'Go',
  command: /^(?:go test|gotestsum)(?: |$)/,
  askForNames: (env) => ({ GOFLAGS: `${env.GOFLAGS || savedFlags(env)} -v`.trim() }),

  open(list) {
    const counts = countTests([]);
    const log = new FailureLog();
    /** With `-json` the output of packages is mixed, and each line says whose it is. */
    const packages = new Map<string, Package>();
    const seen = { tests: false, unlistedTests: false };
    /** For `go test -v | grep -e ---`, which leaves nothing else. */
    const filtered = new Summary(
      [/^--- PASS: \S+ \(/, () => ({ run: 1 })],
      [/^--- FAIL: \S+ \(/, () => ({ run: 1, failures: 1 })],
      [/^--- SKIP: \S+ \(/, () => ({ run: 1, skipped: 1 })],
    );

    const endTest = (from: Package, name: string, status: TestStatus, line: string) => {
      if (status === 'failed') log.add(`${line}${from.running.get(name) ?? ''}`);
      from.running.delete(name);
      // Such as a panic, which follows the failure that it causes.
      from.current = status === 'failed' ? '' : name;

      const test = list.add([name], status);
      if (!list.isFull) from.ended.push(test);
      counts.run++;
      if (status !== 'passed') counts[status === 'failed' ? 'failures' : 'skipped']++;
    };

    const endPackage = (from: Package, outcome: string, name: string, note: string) => {
      const hasNoTests = /\[(no test|build failed|setup failed)|^\t\tcoverage: /.test(note);
      seen.tests = true;
      seen.unlistedTests ||= !from.isListed && !hasNoTests && (outcome !== 'FAIL' || from.hasUnlistedTests === true);

      if (outcome === 'FAIL') for (const test of [...from.running.keys()]) endTest(from, test, 'failed', test);
      for (const test of from.ended) test.name = `${name} > ${test.name}`;
      if (outcome === 'FAIL' && !from.ended.some(({ status }) => status === 'failed')) list.add([name], 'failed', true);
    };

    const readText = (line: string, key: string) => {
      const from: Package = packages.get(key) ?? { running: new Map(), current: '', ended: [], isListed: false };
      if (packages.size < MOST_RUNNING) packages.set(key, from);

      const [, outcome, packageName, note = ''] = PACKAGE_END.exec(line) ?? [];
      if (outcome !== undefined && packageName !== undefined) {
        packages.delete(key);
        return endPackage(from, outcome, packageName, note);
      }

      // These can follow what a test printed without a newline.
      const [, event, started] =
        /=== (RUN|CONT|NAME) +(\S+)$/.exec(line.slice(Math.max(0, line.lastIndexOf('=== ')))) ?? [];
      const [, word = '', name = ''] =
        /^--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line.slice(Math.max(0, line.lastIndexOf('--- ')))) ?? [];
      const status = STATUSES[word];

      if (started !== undefined) {
        from.current = started;
        from.isListed = seen.tests = true;
        if (event === 'RUN' && from.running.size < MOST_RUNNING) from.running.set(started, '');
      } else if (status !== undefined && from.running.has(name)) endTest(from, name, status, line);
      else if (status === 'failed' && !from.isListed) from.hasUnlistedTests = true;
      else if (from.running.has(from.current))
        from.running.set(from.current, FailureLog.extend(from.running.get(from.current), line));
      else if (from.isListed && from.current === '') log.continue(line);
    };

    return {
      // A test is running, so this is what it prints.
      isQuoting: (stream) => stream === 'stdout' && (packages.get('')?.running.size ?? 0) > 0,

      read(line, stream) {
        if (stream === 'stderr' && /^\S+\.go:\d+:/.test(line)) log.add(line);
        if (stream === 'stderr') return;
        filtered.read(line);

        const event: unknown = line.startsWith('{"Time":') ? orUndefined(() => JSON.parse(line)) : undefined;
        if (!isJsonObject(event)) readText(line, '');
        else if (typeof event.Output === 'string') readText(event.Output.trimEnd(), String(event.Package));
      },

      failures: () => log.text,

      end() {
        if (!seen.tests)
          return filtered.counts && filtered.counts.run > filtered.counts.failures
            ? { counts: filtered.counts, names: null }
            : null;
        if (seen.unlistedTests) return null;
        return { counts, names: list.isFull ? null : { tests: [...list.tests], covers: 'all' } };
      },
    };
  },
};

/** What `go env -w GOFLAGS=…` saved. The variable would take its place. */
function savedFlags(env: NodeJS.ProcessEnv): string {
  const home = env.HOME ?? '';
  const folders: Partial<Record<string, string>> = {
    win32: env.APPDATA,
    darwin: `${home}/Library/Application Support`,
  };
  const folder = folders[process.platform] ?? (env.XDG_CONFIG_HOME || `${home}/.config`);
  const saved = orUndefined(() => fs.readFileSync(env.GOENV || path.join(folder, 'go', 'env'), 'utf8'));
  return /^GOFLAGS=(.*)$/m.exec(saved ?? '')?.[1] ?? '';
}
