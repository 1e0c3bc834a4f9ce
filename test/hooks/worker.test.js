import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codesOf, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';
import { bash, callHook, patch, waitingRun, writing } from './support.js';

test('an edit is judged by the frozen contract, through any tool', async () => {
  const box = sandbox();
  const contract = box.contract({ out_of_scope: ['src/keys.js'] });
  const { ask } = await waitingRun(box, contract);
  box.write(contract, '---\nscope: ["**"]\n---\n# Anything goes\n');
  fs.symlinkSync('../README.md', box.path('src/link.md'));

  expect(await ask(writing(box.path('src/new.js')))).toBe('allowed');
  expect(await ask(writing(box.path('README.md')))).toContain("README.md is outside the contract's scope (src/**)");
  expect(await ask(writing('src/keys.js'))).toContain('out of scope');
  expect(await ask(writing('src/.env'))).toContain('protected');
  expect(await ask(writing('src/link.md'))).toContain('README.md');
  expect(await ask(writing(path.join(box.home, 'ledger.sqlite')))).toContain('evidence');

  expect(await ask(patch('*** Update File: src/sum.js', ' *** Add File: quoted.md', '+x'))).toBe('allowed');
  expect(await ask(patch('*** Add File: src/a.js', '+x', '*** Delete File: README.md'))).toContain('README.md');
  expect(await ask(patch('*** Update File: src/sum.js', '*** Move to: lib/sum.js'))).toContain('lib/sum.js');
  expect(await ask(bash(`apply_patch <<'END'\n${patch('*** Add File: b.js').tool_input.command}\nEND`))).toContain(
    'b.js',
  );

  expect(await ask(bash('cd src && echo x >> ../README.md'))).toContain('README.md');
  expect(await ask(bash('sed -i s/a/b/ package.json'))).toContain('package.json');
  expect(await ask(bash('cp README.md src && sed -n 1p README.md 2>&1 >/dev/null'))).toBe('allowed');
  expect(await ask(bash('git restore src'))).toContain('discards uncommitted work');
});

test('what the snapshot would not judge is not denied', async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.gitignore': 'dist/\n*.log\n.env\n' }, config: { ignore: ['notes'] } });
  const { ask } = await waitingRun(box);

  const unjudged = [
    path.join(box.root, 'a.txt'),
    'dist/a.js',
    'debug.log',
    'node_modules/a/b.js',
    'notes/a.md',
    'a__b__c.pending.md',
  ];
  for (const file of unjudged) expect(await ask(writing(file)), file).toBe('allowed');
  expect(await ask(writing('.env'))).toContain('protected');
  expect(await ask(writing('.git/hooks/pre-commit'))).toContain('protected');
});

test("a violation may be put back, whether it is an earlier run's or this one's", async () => {
  const box = sandbox();
  box.worker(`write('README.md', 'spoilt'); ${FIX_AND_ANSWER}`);
  expect((await box.run()).violations).toHaveLength(1);

  const { ask } = await waitingRun(box);
  expect(await ask(writing('README.md'))).toBe('allowed');
  expect(await ask(writing('package.json'))).toContain('outside');

  box.write('package.json', '{}');
  box.write('stray.txt', '');
  expect(await ask(writing('package.json'))).toBe('allowed');
  expect(await ask(bash('rm stray.txt'))).toBe('allowed');
  expect(await ask(writing('stray.txt'))).toContain('outside');
});

test('a mirrored worker may edit neither its mirror nor the original', async () => {
  const box = sandbox();
  const { ask, root } = await waitingRun(box, { task_type: 'research' });

  expect(await ask({ cwd: root, ...writing('src/sum.js') })).toContain('read-only');
  expect(await ask({ cwd: root, ...writing(box.path('src/sum.js')) })).toContain('read-only');
  expect(await ask({ cwd: root, ...writing(path.join(box.root, 'notes.txt')) })).toBe('allowed');
});

test('relatedTests asks for a test first, in the listed languages only', async () => {
  const box = sandbox({ config: { guards: { relatedTests: ['C++'] } } });
  const { ask } = await waitingRun(box, { scope: ['src', 'include', 'test'] });

  expect(await ask(writing('src/untested.js'))).toBe('allowed');
  expect(await ask(writing('src/ring_buffer.cpp'))).toContain('ring_buffer_test.cpp');
  expect(await ask(writing('include/RingBuffer.hpp'))).toContain('no related test');
  expect(await ask(patch('*** Add File: src/queue.cc', '*** Add File: test/test_queue.cc'))).toBe('allowed');

  box.write('test/ring_buffer_test.cpp', '');
  expect(await ask(writing('src/ring_buffer.cpp'))).toBe('allowed');
  expect(await ask(writing('include/RingBuffer.hpp'))).toBe('allowed');
});

test('relatedTests: true covers every language, and leaves other files alone', async () => {
  const { ask } = await waitingRun(sandbox({ config: { guards: { relatedTests: true } } }));

  expect(await ask(writing('src/sum.js'))).toBe('allowed');
  expect(await ask(writing('src/notes.md'))).toBe('allowed');
  expect(await ask(writing('src/sum.py'))).toContain('no related test');
});

test("a project's hook finds the run though it pins another home, and tells a worker nothing at its start", async () => {
  const box = sandbox({ files: { ...SUM_FILES, '.ai-session/state.json': '{}' } });
  const env = { AGENTCTL_RUN_ID: (await waitingRun(box)).runId };

  const pinned = ['pre-tool-use', '--home', path.join(box.root, 'other')];
  expect((await callHook(box, pinned, writing('README.md'), env)).stdout).toContain('"deny"');
  expect((await callHook(box, ['session-start'], {}, env)).stdout).toBe('');
});

test('the result says so when hooks were asked for and the worker ran none', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  expect(codesOf((await box.run()).warnings)).not.toContain('HOOKS_INACTIVE');

  box.configure({ guards: { worker: true } });
  expect(codesOf((await box.run()).warnings)).toContain('HOOKS_INACTIVE');
});

test('a command is judged by the files that it would really touch', async () => {
  const files = { ...SUM_FILES, '.gitignore': 'dist/\n', 'docs/a.md': 'a', 'build/keep.sh': 'a', 'src/old/a.js': 'a' };
  const box = sandbox({ files });
  box.git('branch', 'docs');
  box.write('dist/a.js', 'a');
  const { ask } = await waitingRun(box);

  const allowed = [
    'for ((i=10; i>0; i--)); do echo $i; done; if (( n > 3 )); then ls; fi',
    'if [[ -n $v && ( $v > 1.2 ) ]]; then ls; fi',
    'git checkout docs',
    'rm -rf src/sum.js; rm -f src/*.js; mv src/old src/new; find . -name "*.pyc" -delete',
    'cd "$(git rev-parse --show-toplevel)" && rm -rf dist',
    'git restore src/sum.js; git restore --staged README.md; git rm --cached README.md',
  ];
  for (const command of allowed) expect(await ask(bash(command)), command).toBe('allowed');

  const denied = {
    '[[ a > b ]] > README.md': 'README.md is outside',
    'git restore README.md': 'README.md is outside',
    'git checkout -- README.md': 'README.md is outside',
    'git checkout -- docs': 'discards',
    'git rm -rf docs': 'docs/a.md is outside',
    'rm -f docs/*': 'docs/a.md is outside',
    'mv docs /tmp/': 'docs/a.md is outside',
    'find docs -name "*.md" -delete': 'docs/a.md is outside',
    'rm -rf README.md': 'README.md is outside',
    'rm -rf build': 'build/keep.sh is outside',
  };
  for (const [command, reason] of Object.entries(denied)) expect(await ask(bash(command)), command).toContain(reason);

  box.write('README.md', 'spoilt');
  expect(await ask(bash('git restore README.md'))).toBe('allowed');
});
