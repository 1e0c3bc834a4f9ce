import { createHash } from 'node:crypto';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseContract } from '../../src/contract/parse.ts';
import { contractJsonSchema } from '../../src/contract/schema.ts';
import { AgentctlError } from '../../src/system/errors.ts';
import { codesOf, thrownBy } from './scratch.js';

const FILE = path.resolve('/project/contracts/auth__expiry__01.pending.md');
const CLEAN = `---
phase_id: auth
task_id: expiry
dispatch_id: 01
task_type: testing
worker: codex
scope: [src/auth/**, test/auth]
out_of_scope: [src/auth/keys.ts]
verify:
  - npm test
  - { command: npm run e2e, cwd: web, timeout_seconds: 900, junit: web/report.xml }
---
# 拒绝过期的令牌
Goal.
`;

const withKeys = (keys, file = FILE) => parseContract(`---\n${keys}\n---\n# Title\n`, file);
const problemsOf = (keys, file) => thrownBy(() => withKeys(keys, file)).problems;

test('a contract becomes plain data', () => {
  expect(parseContract(CLEAN, FILE)).toEqual({
    path: FILE,
    hash: createHash('sha256').update(CLEAN).digest('hex'),
    phaseId: 'auth',
    taskId: 'expiry',
    dispatchId: '01',
    title: '拒绝过期的令牌',
    taskType: 'testing',
    role: 'implementer',
    worker: 'codex',
    model: null,
    workspace: null,
    scope: ['src/auth/**', 'test/auth'],
    outOfScope: ['src/auth/keys.ts'],
    checks: [
      { command: 'npm test', cwd: '.', timeoutSeconds: null, junit: [] },
      { command: 'npm run e2e', cwd: 'web', timeoutSeconds: 900, junit: ['web/report.xml'] },
    ],
    timeoutSeconds: null,
    sessionId: null,
    sessionReason: null,
    diffBase: null,
    dependsOn: [],
    expectRed: false,
    extensions: {},
    body: '# 拒绝过期的令牌\nGoal.\n',
    warnings: [],
  });
});

test.each([
  ['a BOM', Buffer.from(`\uFEFF${CLEAN}`)],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', Buffer.from(CLEAN.replaceAll('\n', '\r'))],
  ['UTF-16 LE', Buffer.from(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le').swap16()],
  ['UTF-16 LE without a BOM', Buffer.from(CLEAN, 'utf16le')],
  ['UTF-16 BE without a BOM', Buffer.from(CLEAN, 'utf16le').swap16()],
  ['blank lines first', `\n  \n${CLEAN}`],
  ['spaces after the fences', CLEAN.replaceAll('---', '---  ')],
  ['no-break spaces', CLEAN.replace('  - npm', '\u00A0 -\u00A0npm').replace('worker: ', 'worker:\u00A0')],
  ['backslashes', CLEAN.replaceAll('/', '\\')],
  ['./ and a closing slash', CLEAN.replaceAll('src/', './src/').replace('test/auth', 'test/auth/')],
  ['camel and kebab case', CLEAN.replace('task_type', 'taskType').replace('out_of_scope', 'Out-Of-Scope')],
  ['aliases', CLEAN.replaceAll('_id:', ':').replace('worker:', 'worker_type:')],
  ['capitals in values', CLEAN.replace('testing', 'Testing').replace('codex', 'CODEX')],
  ['strings for lists', CLEAN.replace(/[[\]]/g, '')],
  ['keys without a value', CLEAN.replace('worker:', 'model:\nsession_id: null\ntitle: ""\nworker:')],
])('a contract with %s reads as the clean one does', (_, source) => {
  expect({ ...parseContract(source, FILE), hash: '' }).toEqual({ ...parseContract(CLEAN, FILE), hash: '' });
});

test.each([
  ['GBK', Buffer.from([0x23, 0x0a, 0xd6, 0xd0, 0xce, 0xc4]), /line 2/],
  ['UTF-32', Buffer.from([0xff, 0xfe, 0, 0, 0x23, 0, 0, 0]), /UTF-32/],
  ['half a UTF-16 character', Buffer.from([0xff, 0xfe, 0x23, 0, 0x20]), /cut short/],
])('%s is refused rather than misread', (_, bytes, cause) => {
  const error = thrownBy(() => parseContract(bytes, FILE));
  expect(error).toMatchObject({ code: 'ENCODING_UNSUPPORTED', exitCode: 2, message: expect.stringMatching(cause) });
});

test('the remaining keys are read', () => {
  const keys = `task_type: review\ntitle: Look\nworkspace: ..\\app\ntimeout_seconds: "60"\nsession_id: s1
session_reason: why\ndiff_base: main~2\ndepends_on: a, b\nexpect_red: yes\nx-Ticket: {id: 007}`;

  expect(withKeys(keys)).toMatchObject({
    role: 'reviewer',
    title: 'Look',
    workspace: path.resolve('/project/app'),
    timeoutSeconds: 60,
    sessionId: 's1',
    sessionReason: 'why',
    diffBase: 'main~2',
    dependsOn: ['a', 'b'],
    expectRed: true,
    extensions: { 'x-Ticket': { id: '007' } },
    warnings: [],
  });
});

test.each([
  ['\n  - **/*.ts\n  - *.md', ['**/*.ts', '*.md']],
  ['[**/*.ts, src/*.{ts,tsx}]', ['**/*.ts', 'src/*.{ts,tsx}']],
  ['{src,lib}/**, *.{a,b}', ['{src,lib}/**', '*.{a,b}']],
  ['[app/[id]/p.ts, app/(g)/**]', ['app/[id]/p.ts', 'app/(g)/**']],
  ['app/\\[id\\]/p.ts', ['app/[id]/p.ts']],
  ['[./, packages/*/]', ['.', 'packages/*/**']],
])('the unquoted scope %j is read as meant', (typed, scope) => {
  expect(withKeys(`scope: ${typed}`).scope).toEqual(scope);
});

test('a negated command keeps its "!", and a block is one script', () => {
  const { checks } = withKeys('verify:\n  - ! grep -r TODO src\n  - |\n    cd web\n    ls *');
  expect(checks.map((check) => check.command)).toEqual(['! grep -r TODO src', 'cd web\nls *']);
});

describe('ids', () => {
  test('come from the name when there is no frontmatter', () => {
    const contract = parseContract('Do it.', '/p/阶段__登录__D1.PENDING.MD');
    expect(contract).toMatchObject({ phaseId: '阶段', taskId: '登录', dispatchId: 'D1', title: '登录' });
  });

  test('come from the frontmatter when the name has none', () => {
    const contract = withKeys('phase: 2026-08-12\ntask: 1.10\ndispatch: 01', '/p/fix.pending.md');
    expect(contract).toMatchObject({ phaseId: '2026-08-12', taskId: '1.10', dispatchId: '01' });
  });

  test('must come from somewhere, and be valid in a name too', () => {
    expect(problemsOf('task: a', '/p/fix.pending.md')[0].message).toMatch(/phase_id, dispatch_id/);
    expect(problemsOf('title: a', '/p/a__b__d1 (1).pending.md')[0].message).toMatch(/not a valid id/);
  });

  test.each(['../x', 'a/b', 'a\\b', 'a__b', '..', 'a_', '-a', 'a'.repeat(300)])('cannot be %s', (id) => {
    expect(problemsOf(`phase: p\ntask: ${id}\ndispatch: d`, '/p/fix.pending.md')).toMatchObject([{ line: 3 }]);
  });
});

describe('problems', () => {
  test('are all reported at once, each with its file, line and fix', () => {
    const source = '\n---\ntask_id: other\nscpoe: src\ntimeout_seconds: 9000\nverify:\n  - ok\n  - cwd: web\n---\n';
    const error = thrownBy(() => parseContract(source, FILE));

    expect(error).toMatchObject({ code: 'CONTRACT_INVALID', exitCode: 2 });
    expect(error.message).toContain('.pending.md:4: Unknown key "scpoe".');
    expect(error.toJSON().problems).toMatchObject([
      { file: FILE, line: 3, fix: expect.stringContaining('Rename') },
      { file: FILE, line: 4, fix: 'Did you mean "scope"?' },
      { file: FILE, line: 5, fix: 'Write a whole number from 1 to 7200.' },
      { file: FILE, line: 8, message: 'verify.command is missing.' },
    ]);
  });

  test.each([
    ['task_type: a\ntaskType: b', /repeats "task_type" from line 2/],
    ['task_type: coding', /one of: implementation/],
    ['type: research', /Did you mean "task_type"/],
    ['task_type: validation', /at least one check/],
    ['timeout_seconds: 10m', /whole number/],
    ['diff_base: --output=x', /not a git revision/],
    ['scope: ../other', /outside the workspace/],
    ['scope: "{src,..}/x"', /outside the workspace/],
    ['scope: /etc', /absolute/],
    ['scope: C:\\code', /absolute/],
    ['scope: "src\\new"', /forward slashes/],
    ['scope: "src\\lib"', /forward slashes/],
    ['scope: [src, !src/a.ts]', /out_of_scope/],
    ['out_of_scope: src/@(a|b).ts', /not supported/],
    ['verify: {command: a, cwd: ..}', /outside the workspace/],
    ['verify: {command: a, junit: /tmp/r.xml}', /absolute/],
    ['verify: {command: a, timeout: 5}', /timeout_seconds/],
    ['verify: {command: echo a, b}', /comma/],
    ['verify:\n  - echo "a: b"', /single quotes/],
    ['title: Fix: the bug', /single quotes/],
    ['x-a: &a [1]\nscope: *a', /anchor/],
    ['scope:\n\t- src', /spaces/],
    ['scope:src', /key: value/],
  ])('%j is refused with its cause', (keys, cause) => {
    expect(thrownBy(() => withKeys(keys)).message).toMatch(cause);
  });

  test.each([
    ['', /empty/],
    ['---\nscope: src\n# Title\n', /not closed/],
    ['# Title\n\n---\ntask_type: research\n---\n', /does not start with/],
    ['task_type: research\n---\n# Title', /does not start with/],
    ['```markdown\n---\nscope: src\n---\n```\n', /does not start with/],
  ])('the layout %j is refused', (source, cause) => {
    expect(thrownBy(() => parseContract(source, FILE)).message).toMatch(cause);
  });

  test('include frontmatter of over 20,000 lines', () => {
    expect(problemsOf('\n'.repeat(20_000))[0].message).toMatch(/over 20000 lines/);
  });

  test('do not include a rule in prose, or frontmatter shown as an example', () => {
    const source = '# Title\n\n---\nScope: the parser\n\n```\n---\nscope: src\n---\n```\n';
    expect(parseContract(source, FILE).body).toBe(source);
  });

  test.each(['js', 'JS', 'javascript', ' js'])('a ---%s block is refused and never run', (language) => {
    const error = thrownBy(() => parseContract(`---${language}\n{a: globalThis.wasRun = true}\n---\n`, FILE));
    expect(error.code).toBe('CONTRACT_INVALID');
    expect(globalThis.wasRun).toBeUndefined();
  });

  test('are the only way in which any text fails', () => {
    const pieces = [...'\n\n :-[]{}*&!"\'`#|?,', '---\n', 'scope', 'verify', '__proto__', '\n## In Scope\n', 'a/b'];
    const source = fc.array(fc.constantFrom(...pieces), { maxLength: 25 }).map((parts) => parts.join(''));

    const property = fc.property(source, source, (keys, body) => {
      try {
        return parseContract(`---\n${keys}\n---\n${body}`, FILE).taskId === 'expiry';
      } catch (error) {
        return error instanceof AgentctlError && error.problems.every(({ line, fix }) => line >= 1 && fix !== '');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

test('unknown keys, no scope and no checks are warnings', () => {
  const { warnings } = withKeys('tags: [a]\nowner: me');
  expect(codesOf(warnings)).toEqual(['UNKNOWN_KEY', 'UNKNOWN_KEY', 'NO_SCOPE', 'NO_CHECKS']);
  expect(withKeys('task_type: research').warnings).toEqual([]);
});

test('the published schema describes every key, and lets one value serve for a list', () => {
  const { properties, required } = contractJsonSchema();

  expect(required).toBeUndefined();
  expect(Object.keys(properties).filter((key) => !properties[key].description)).toEqual([]);
  expect(properties.task_type.enum).toContain('review');
  expect(properties.scope.anyOf).toMatchObject([{ type: 'array' }, { type: 'string' }]);
  expect(properties.verify.anyOf[1].anyOf).toMatchObject([{ type: 'string' }, { required: ['command'] }]);
});
