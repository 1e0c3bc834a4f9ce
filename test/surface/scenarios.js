// Together these run every command that prints JSON. They assert nothing, and go on past a step that has changed, so
// that the comparison with the release can name all that is gone.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { onTestFinished } from 'vitest';
import { FIX, SUM_CHECK, sandbox, until } from '../support/sandbox.js';
import { overviewFacts, routeFacts } from './board.js';
import { recorder } from './recorder.js';

const USAGE = "print({ event: 'usage', input: 100, output: 10, costUsd: 0.25 });";
const FINDING = "{ severity: 'low', message: 'A name is short.', file: 'src/sum.js', line: 1 }";
const BODY = '# Fix the sum\nMake it add.\n\n## Context Boundaries\n\nRead `src/` only.\n';

export async function tasks() {
  const box = sandbox();
  const { run, ...recorded } = recorder(box);
  box.worker(`${USAGE}
    const task = process.env.AGENTCTL_TASK_ID;
    if (taskType === 'review') report({ findings: [${FINDING}], examinedFiles: ['src/sum.js'] });
    else if (task === 'slow') { signal('slow'); await hang(); }
    else {
      if (task === 'wide') write('README.md', 'Outside the scope');
      else if (task === 'sum' && attempt === 2) ${FIX}
      else write('src/' + task + '.txt', 'Attempt ' + attempt);
      const commands = [{ command: '${SUM_CHECK}', exitCode: 0 }];
      answer({ commands, tests: { run: 1, failures: 0, errors: 0, skipped: 0 }, limitations: ['None to speak of.'] });
    }`);
  const dispatch = (keys, when) => run('dispatch --wait', [box.contract(keys)], when);

  const first = box.contract({ verify: ['node --test'] });
  await run('dispatch --dry-run', [first]);
  const failed = await run('dispatch --wait', [first], 'a check fails');
  await run('accept', [first], 'the run failed');
  await run('takeover', ['sum'], 'attempts are left');
  await run('logs', [first]);
  await run('retry', [first, '--note', 'Add them.']);
  const passed = await run('retry --wait', [first]);
  for (const line of ['await', 'watch', 'status', 'diff', 'diff --task', 'verify-hash', 'handoff', 'report'])
    await run(line, [passed.runId]);
  await run('logs', [passed.runId], 'the run succeeded');
  await run('accept', [passed.runId, '--note', 'Read it.', '--by', 'me']);
  await dispatch({}, 'the task is accepted');
  await dispatch({ task: 'look', task_type: 'review' }, 'it is a review');

  const wide = await dispatch({ task: 'wide' }, 'the scope is violated');
  await run('recheck', [wide.runId, '--allow', 'README.md', '--reason', 'It follows.']);
  await run('undo --dry-run', [wide.runId]);
  box.write('README.md', 'Edited since');
  await run('undo', [wide.runId], 'a file was edited since');
  box.write('README.md', 'Outside the scope');
  await run('undo', [wide.runId]);

  await run('solve', [box.contract({ task: 'easy' }), '--reviewer', 'script']);
  await run('solve', [box.contract({ task: 'hard', verify: 'false' })], 'the attempts are spent');
  await dispatch({ task: 'hard' }, 'the attempts are spent');
  await run('takeover', ['hard']);
  await run('task show', ['hard']);
  await run('task close', ['hard', '--reason', 'Not needed.']);
  await run('task reopen', ['hard', '--reason', 'Needed after all.']);

  const slow = box.contract({ task: 'slow' });
  const { runId } = await run('dispatch', [slow]);
  await box.signalled('slow');
  await run('await', [runId, '--wait-seconds', 0], 'the run goes on');
  await run('cancel', [runId]);
  await run('await', [runId], 'the run was cancelled');
  await dispatch({ task: 'slow', timeout_seconds: 1 }, 'the time is up');

  for (const line of ['status', 'task list', 'usage', 'verify-hash']) await run(line, [], 'it covers the project');
  fs.appendFileSync(first.replace('.pending.md', '.patch'), '\n');
  await run('verify-hash', [failed.runId], 'a file was altered');
  await run('gc', ['--older-than', 0]);
  return recorded;
}

export async function setup() {
  const box = sandbox();
  const { run, ...recorded } = recorder(box);
  const notification = ['--status', 'done', '--title', 'Done', '--message', 'All of it.'];

  await run('notify', notification, 'no channel is set');
  box.configure({ notify: [{ kind: 'command', command: 'cat' }] });
  await run('notify', notification);
  box.configure({ notify: [{ kind: 'command', command: 'exit 1' }] });
  await run('notify', notification, 'a channel fails');

  await run('doctor');
  await run('init', ['--worker', 'script', '--lead', 'claude', '--hooks']);
  await run('new', ['Fix the sum', '--scope', 'src', '--verify', SUM_CHECK]);
  await run('validate', [box.contract()]);
  await run('validate --strict', [box.contract()], 'there is a warning');
  await run('validate', [box.contract({ task_type: 'unheard-of' })], 'a contract is invalid');
  const aliases = { phase: 'core', dispatch: 'd1', worker_type: 'script', timeoutSeconds: 60, 'out-of-scope': 'test' };
  const aliased = box.contract({ name: 'aliased', body: BODY, ...aliases });
  box.write(aliased, box.read(aliased).replace('---\n', '---\ntask: sum\n'));
  await run('validate --strict', [aliased], 'keys have their other spellings');

  await run('state', [
    '--goal',
    'Add',
    ...['decisions', 'changed', 'verified', 'open', 'risks'].flatMap((list) => [`--${list}`, 'One']),
  ]);
  await run('state --pointer');
  await run('state', ['--goal', 'Subtract'], 'the goal differs');

  await run('await', [], 'the run is not named');
  await run('await', ['0123456789ab'], 'the run is unknown');
  await run('task show', ['unknown'], 'the task is unknown');
  await run('dispatch', ['missing.pending.md'], 'the contract is missing');
  await run('dispatch', [box.contract({ task_type: 'unheard-of' })], 'the contract is invalid');
  await run('dispatch', [box.contract({ worker: 'unheard-of' })], 'the worker is unknown');
  await run('demo');
  box.write('agentctl.config.json', '{ "graceSeconds": "long" }');
  await run('dispatch', [box.contract()], 'the configuration is invalid');
  return recorded;
}

export async function phase() {
  const box = sandbox();
  const { run, ...recorded } = recorder(box);
  const step = `=== step 0: add ===\n---\nscope: src/**\n---\n${BODY}\n## Acceptance Criteria\n\n\`\`\`sh\n${SUM_CHECK}\n\`\`\`\n`;
  box.worker(`${USAGE}
    if (taskType === 'research') report({ report: ${JSON.stringify(step)} });
    else if (!prompt().includes('Use a plus.')) answer({ status: 'blocked', summary: 'Which sign?' });
    else { ${FIX} answer(); }`);

  await run('phase status', ['mvp'], 'the phase is unknown');
  await run('phase plan', ['mvp', 'Fix the sum']);
  await run('phase lint', ['mvp']);
  await run('phase run', ['mvp'], 'it is not approved');
  await run('phase approve', ['mvp']);
  await run('phase run --dry-run', ['mvp']);
  await run('phase run', ['mvp'], 'a step is blocked');
  await run('phase status');
  recorded.routes.push(...(await overviewFacts(box)));
  await run('phase retry', ['mvp', '--note', 'Use a plus.']);
  await run('phase run', ['mvp']);
  await run('phase status', ['mvp'], 'the phase is named');
  return recorded;
}

export async function longrun() {
  const box = sandbox();
  const { run, ...recorded } = recorder(box);
  box.worker(`${USAGE}
    const file = '.codex-longrun/state.json';
    if (fs.existsSync('src/begun.txt')) {
      ${FIX}
      write(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file)), phase_status: 'done' }));
    } else write('src/begun.txt', 'Begun');
    answer();`);

  await run('longrun status', [], 'there is none');
  await run('longrun init', ['--objective', 'Make the sum add']);
  await run('longrun run', ['--verify', SUM_CHECK, '--max-iterations', 1], 'a guard stops it');
  recorded.routes.push(...(await overviewFacts(box)));
  await run('longrun run');
  for (const name of ['status', 'report', 'validate', 'doctor', 'stop']) await run(`longrun ${name}`);
  return recorded;
}

export async function pipeline() {
  const proposal = { id: 'slow', title: 'Write docs', scope: ['docs/**'], steps: ['Write'], criteria: ['Clear'] };
  const plan = { title: 'Docs', overview: 'One task.', tasks: [{ ...proposal, checks: ['true'] }] };
  const box = sandbox();
  const { run, ...recorded } = recorder(box);
  box.worker(`${USAGE}
    const task = process.env.AGENTCTL_TASK_ID;
    if (taskType === 'research') report({ report: ${JSON.stringify(JSON.stringify(plan))} });
    else if (taskType === 'review') report({ findings: [${FINDING}] });
    else if (task === 'slow') { signal('slow'); await hang(); }
    else if (task === 'asks' && !fs.existsSync(process.env.SIGNALS + '/asked')) {
      signal('asked');
      answer({ status: 'blocked', summary: 'Which sign?' });
    } else { write('src/' + task + '.txt', 'Run ' + process.env.AGENTCTL_RUN_ID); answer(); }`);
  const command = (name, args, when) => run(`pipeline ${name}`, args, when);

  const { runId } = await run('dispatch --wait', [box.contract({ task: 'own', verify: 'true' })]);
  await command('register', ['--name', 'shop']);
  const url = await idleServer();
  await command('webhook add', [url, '--type', 'merge:completed', '--project', 'shop']);
  for (const name of ['list', 'health']) await command(`webhook ${name}`);
  await command('webhook remove', [url]);

  await command(
    'add',
    ['good', 'asks'].map((task) => box.contract({ task, verify: 'true' })),
  );
  await command('run', [], 'a decision is needed');
  for (const name of ['status', 'attention', 'capacity']) await command(name);
  await command('note', ['good', 'Looks right.']);
  await command('diff', ['good']);
  const { id: planTaskId } = await command('show', ['good']);
  recorded.routes.push(...(await routeFacts(box, { runId, planTaskId })));

  for (const name of ['skip-qa', 'resolve']) await command(name, ['good'], 'the state does not allow it');
  await command('answer', ['asks', 'A plus.', '--note', 'Asked.'], 'the reason is given as --note');
  await command('cancel', ['asks']);
  await command('retry', ['asks']);
  await command('request-changes', ['good', 'Once more.']);
  await command('run', [], 'a decision is needed');
  for (const task of ['good', 'asks']) await command('approve', [task]);
  await command('run');

  await command('ideate', ['Write the docs']);
  for (const name of ['plan', 'verify']) await command(name);
  await command('accept');
  await command('append', ['Later', '--depends-on', 'slow', '--verify', 'true']);
  await command('run --detach');
  await box.signalled('slow');
  for (const name of ['pause', 'resume', 'stop']) await command(name, ['slow']);
  const { planId } = await command('show', ['slow'], 'it was stopped');
  await command('close', [planId]);
  await until(async () => !(await box.json(['pipeline', 'status'])).schedulerPid);
  await command('events', ['--limit', 1000]);
  return recorded;
}

/** An address for a webhook that is removed before any event is due. */
async function idleServer() {
  const server = http.createServer((_, response) => response.end()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
