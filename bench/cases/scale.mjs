import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fillLedger } from '../support/ledger.mjs';
import { interleaved } from '../support/measure.mjs';
import { AGENTCTL, withProject } from '../support/project.mjs';
import { ratioRow } from '../support/rows.mjs';

const MOST_GROWTH = 12;
/** A file that was written in the last two seconds is hashed again every time, as git does too. */
const SETTLING_MS = 2500;

const WORKER = `
const { AGENTCTL_TASK_ID: task, AGENTCTL_TASK_TYPE: type } = process.env;
if (type !== 'review') require('fs').writeFileSync('src/' + task, task);
const fields = type === 'review' ? { report: 'Fine.', examinedFiles: [], findings: [] } : { modifiedFiles: ['src'], commands: [] };
console.log(JSON.stringify({ ...fields, limitations: [] }));`;

const withBoth = (small, large, work) => withProject(small, (one) => withProject(large, (other) => work(one, other)));
const growthRow = (work, { small, large }, tenth) => ratioRow(work, large, [tenth, small], MOST_GROWTH);

export function files() {
  return withBoth({ files: 5000 }, { files: 50_000 }, async (small, large) => {
    await sleep(SETTLING_MS);
    for (const project of [small, large]) project.git('status');

    const firstRun = (project) => () => {
      fs.rmSync(project.home, { recursive: true, force: true });
      return project.run(project.dispatchCommand()).ms;
    };
    const first = await interleaved(3, {
      large: firstRun(large),
      sha256sum: () => large.run(['sh', '-c', 'git ls-files -z | xargs -0 sha256sum']).ms,
      small: firstRun(small),
    });
    const second = await interleaved(7, {
      large: () => large.run(large.dispatchCommand()).ms,
      status: () => large.run(['git', 'status']).ms,
      small: () => small.run(small.dispatchCommand()).ms,
      committed: () => {
        large.git('commit', '--quiet', '--all', '--message=More');
        return large.run(large.dispatchCommand()).ms;
      },
    });

    return [
      ratioRow('50,000 files and 300 MB, second run', second.large, ['`git status`', second.status], 12),
      ratioRow('… after a commit', second.committed, ['`git status`', second.status]),
      ratioRow('… first run', first.large, ['`sha256sum`', first.sha256sum], 2),
      growthRow('Ten times the files, second run', second, '5,000'),
      growthRow('… first run', first, '5,000'),
    ];
  });
}

export function runs() {
  return withBoth({}, {}, async (small, large) => {
    fillLedger(small, 1000);
    fillLedger(large, 10_000);
    const both = (commandIn) =>
      interleaved(7, { small: () => small.run(commandIn(small)).ms, large: () => large.run(commandIn(large)).ms });

    return [
      growthRow('Ten times the runs: `status --all`', await both(() => [...AGENTCTL, 'status', '--all']), '1,000'),
      growthRow('… `usage`', await both(() => [...AGENTCTL, 'usage']), '1,000'),
      growthRow('… a dispatch', await both((project) => project.dispatchCommand()), '1,000'),
    ];
  });
}

export async function plans() {
  const workers = { quick: { kind: 'plain', command: ['node', '-e', WORKER] } };
  const config = { defaultWorker: 'quick', workers, pipeline: { approval: 'auto' } };

  const timePlan = (count, step) => () =>
    withProject({ config }, (project) => {
      for (let number = 1; number <= count; number++) {
        const after = number > 2 ? `\ndepends_on: [task${Math.floor(number / 2)}]` : '';
        project.contract(`scope: [src/task${number}]\nverify: test -d src${after}`);
      }
      const added = project.run([...AGENTCTL, 'pipeline', 'add', project.path('contracts')]);
      return step === 'add' ? added.ms : project.run([...AGENTCTL, 'pipeline', 'run']).ms;
    });

  const adding = await interleaved(3, { small: timePlan(100, 'add'), large: timePlan(1000, 'add') });
  const running = { small: await timePlan(4, 'run')(), large: await timePlan(40, 'run')() };
  return [
    growthRow('Ten times the plan tasks: `pipeline add`', adding, '100'),
    growthRow('… `pipeline run`, once', running, '4'),
  ];
}
