import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { expect, test } from 'vitest';
import { runCheck } from '../../src/checks/run-check.ts';
import { supervise } from '../../src/system/processes/supervise.ts';
import { scratch } from '../contract/scratch.js';
import { CASES } from './cases.js';
import { described } from './describe.js';
import { SLOW_CASES } from './slow-cases.js';

const PACKAGES = path.join(import.meta.dirname, 'node_modules');
const [TOOLS, SLOW_TOOLS, HOME] = ['.tools', '.slow-tools', '.home'].map((name) => path.join(PACKAGES, name));
const BINS = [`${PACKAGES}/.bin`, `${TOOLS}/bin`, `${SLOW_TOOLS}/bin`, `${SLOW_TOOLS}/lib/dotnet`];

/** Nothing else is inherited: runners change their output in CI, and under a coding agent. */
const ENV = {
  PATH: [...BINS, process.env.PATH].join(path.delimiter),
  HOME,
  OWN_NODE: process.execPath,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
  GOTOOLCHAIN: 'local',
  MAVEN_REPOSITORY: path.join(HOME, 'maven'),
  GRADLE_USER_HOME: path.join(HOME, 'gradle'),
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_NOLOGO: '1',
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
};

async function run(command, root, asksForNames) {
  const printed = { stdout: '', stderr: '' };
  const mark = `AGENTCTL_TEST_${randomUUID().replaceAll('-', '')}`;
  const supervision = { mark, graceSeconds: 2, spoolFolder: scratch(), cancel: new AbortController().signal };
  const launch = (program) => {
    const onOutput = (stream, text) => {
      printed[stream] += text;
      program.onOutput(stream, text);
    };
    return supervise({ ...program, onOutput }, supervision);
  };

  const check = {
    command,
    cwd: '.',
    timeoutSeconds: null,
    junit: command.includes('report.xml') ? ['report.xml'] : [],
  };
  return { ...(await runCheck(check, { root, env: ENV, defaultTimeoutSeconds: 400, launch, asksForNames })), printed };
}

async function expectCase([files, command, counts, names, { asksForNames = true, before, prints = '' } = {}]) {
  const root = scratch(files);
  if ('package.json' in files) fs.symlinkSync(PACKAGES, path.join(root, 'node_modules'));
  if (before !== undefined) await run(before, root, asksForNames);

  const outcome = await run(command, root, asksForNames);

  const output = `${outcome.printed.stdout}\n${outcome.printed.stderr}`;
  expect(described(outcome), output).toEqual([counts, names]);
  expect(output).toContain(prints);
  return { root, outcome };
}

test.each(CASES.map((row) => [row[1], row]))('%s', (_, row) => expectCase(row));

test('a failure stays in the tail when Go is made to list many tests after it', async () => {
  const many = Array.from({ length: 200 }, (_, n) => `func TestFine${n}(t *testing.T) { t.Log("fine") }`).join('\n');
  const source = `package a\nimport "testing"\nfunc TestFirst(t *testing.T) { t.Error("2 is not 3") }\n${many}\n`;
  const root = scratch({ 'go.mod': 'module a\n', 'a_test.go': source });

  expect((await run('go test', root, true)).outputTail).toMatch(/--- FAIL: TestFirst .*\n.*: 2 is not 3$/);
});

if (process.env.SLOW_RUNNERS) {
  test.each(Object.entries(SLOW_CASES))('%s', async (name, row) => {
    const { root, outcome } = await expectCase(row);
    if (process.env.SLOW_RUNNERS === 'record') record(name, root, outcome);
  });
}

/** Saves what the runner printed and wrote, without what it says of this machine. */
function record(name, root, { printed, exitCode }) {
  const scrub = (text) =>
    text
      .replace(/<properties>.*<\/properties>/s, '')
      .replace(/ (hostname|timestamp|xmlns:xsi|xsi:\w+)="[^"]*"/g, '')
      .replaceAll(root, '/project')
      .replaceAll(PACKAGES, '/tools')
      .split('\n')
      .filter((line) => !/^(\tat |WARNING: )/.test(line));

  const reports = fastGlob.sync('**/TEST-*.xml', { cwd: root }).sort();
  const recording = {
    exitCode,
    stdout: scrub(printed.stdout),
    stderr: scrub(printed.stderr),
    reports: Object.fromEntries(reports.map((file) => [file, scrub(fs.readFileSync(path.join(root, file), 'utf8'))])),
  };
  fs.writeFileSync(
    path.join(import.meta.dirname, 'recorded', `${name}.json`),
    `${JSON.stringify(recording, null, 2)}\n`,
  );
}
