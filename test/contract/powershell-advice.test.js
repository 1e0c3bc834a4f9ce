import { expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';
import { powerShellAdvice } from '../../src/contract/powershell-advice.ts';
import { codesOf, sandbox } from '../support/sandbox.js';

const GLOB = ['POWERSHELL_BARE_GLOB'];
const WRAPPER = ['POWERSHELL_WRAPPER'];

function adviceOn(command, platform) {
  const contract = parseContract(`---\nverify: ${JSON.stringify([command])}\n---\n# Title\n`, 'a__b__c.pending.md');
  return codesOf(powerShellAdvice(contract, platform));
}

test.each([
  ['rg foo src/*.ts', GLOB],
  ['rg -e foo *.ts', GLOB],
  ['$found = rg.exe -n "a b" src\\*.ts', GLOB],
  ['cd api; pytest tests/test_*.py', GLOB],
  ['./mvnw -q test', WRAPPER],
  ['cd app && ../gradlew test', WRAPPER],
  ['rg foo.* src -g *.ts --glob=*.js', []],
  ['rg "a*" src # not src/*.ts', []],
  ['Get-ChildItem src/*.ts | Select-String foo', []],
  ['rg foo (dir src/*.ts) *> $null', []],
  ['git diff --exit-code -- *.ts', []],
  ['.\\mvnw.cmd test -Dtest=Auth*', []],
  ['Test-Path ./mvnw', []],
])('`%s` is judged on Windows, and left alone elsewhere', (command, codes) => {
  expect(adviceOn(command, 'win32')).toEqual(codes);
  expect(adviceOn(command, 'linux')).toEqual([]);
});

test.each([
  ['pwsh -NoProfile -Command "rg foo src/*.ts"', GLOB],
  ['powershell.exe -c ./mvnw test', WRAPPER],
  ['powershell "./gradlew test"', WRAPPER],
  ["pwsh -c 'Get-Item *.ts'", []],
])('`%s` is judged on every platform', (command, codes) => {
  expect(adviceOn(command, 'linux')).toEqual(codes);
});

test('validate warns of the checks in a PowerShell block alone, and says what to write', async () => {
  const box = sandbox();
  const body =
    '# Title\n## Context Boundaries\nsrc\n## Verification\n```bash\nrg bar lib/*.js\n```\n' +
    '```PowerShell\nrg foo src/*.ts\n./mvnw test\n./gradlew test\n```\n';

  const { code, stderr } = await box.cli(['validate', box.contract({ worker: 'none', verify: undefined, body })]);

  expect(code, stderr).toBe(0);
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringMatching(/POWERSHELL_BARE_GLOB.*src\/\*\.ts.*rg -g/),
    expect.stringMatching(/POWERSHELL_WRAPPER.*write \.\\mvnw\.cmd/),
    expect.stringMatching(/POWERSHELL_WRAPPER.*write \.\\gradlew\.bat/),
  ]);
});
