import fs from 'node:fs';
import { AGENTCTL, withProject } from '../support/project.mjs';

const TASKS = 20;
const MOST_CHECKS = 120;

/** With STAGGER set, the workers take from 0 to 6 s. */
const WORKER = `
const { AGENTCTL_TASK_ID: task, AGENTCTL_TASK_TYPE: type, STAGGER } = process.env;
if (type !== 'review') require('fs').writeFileSync('src/' + task, task);
const fields = type === 'review' ? { report: 'Fine.', examinedFiles: [], findings: [] } : { modifiedFiles: ['src'], commands: [] };
const delay = STAGGER && type !== 'review' ? ((task.slice(4) * 3) % 7) * 1000 : 0;
setTimeout(() => console.log(JSON.stringify({ ...fields, limitations: [] })), delay);`;

const ownCheck = (number) => `test -f src/task${number}`;

export async function checks() {
  return [limited('Checks that 20 independent tasks run, each with its own', await countChecks({}))];
}

export async function checksOneAtATime() {
  return [limited('… one task at a time', await countChecks({ pipeline: { concurrency: 1 } }))];
}

export async function checksStaggered() {
  const count = await countChecks({ pipeline: { concurrency: 8 }, env: { STAGGER: '1' } });
  return [limited('… eight at a time, with workers that take 0 to 6 s', count)];
}

export async function checksApproved() {
  return [limited('… when a person approves them all', await countChecks({ pipeline: { approval: 'human' } }))];
}

export async function checksShared() {
  return [limited('… when all share one check', await countChecks({ checkOf: () => 'test -d src' }))];
}

export async function checksChained() {
  return [{ work: '… when each depends on the one before', figure: String(await countChecks({ isChain: true })) }];
}

const limited = (work, count) => ({
  work,
  figure: String(count),
  target: `${MOST_CHECKS}`,
  holds: count <= MOST_CHECKS,
});

/** Each check adds a line to one file, wherever and whyever it runs. The plan must land. */
function countChecks({ pipeline = {}, checkOf = ownCheck, isChain = false, env }) {
  const workers = { quick: { kind: 'plain', command: ['node', '-e', WORKER] } };
  const config = { defaultWorker: 'quick', workers, pipeline: { approval: 'auto', ...pipeline } };

  return withProject({ config }, (project) => {
    const log = project.write('checks.log', '');
    const numbers = Array.from({ length: TASKS }, (_, index) => index + 1);
    for (const number of numbers) {
      const after = isChain && number > 1 ? `\ndepends_on: [task${number - 1}]` : '';
      project.contract(`scope: [src]\nverify: echo >> ${log} && ${checkOf(number)}${after}`);
    }

    project.agentctl('pipeline', 'add', project.path('contracts'));
    if (pipeline.approval === 'human') {
      project.run([...AGENTCTL, 'pipeline', 'run'], { env, exitCode: 3 });
      for (const number of numbers) project.agentctl('pipeline', 'approve', `task${number}`);
    }
    project.run([...AGENTCTL, 'pipeline', 'run'], { env });
    return fs.readFileSync(log, 'utf8').length;
  });
}
