import { setTimeout as sleep } from 'node:timers/promises';
import { fillLedger } from '../support/ledger.mjs';
import { interleaved } from '../support/measure.mjs';
import { RALPHY, RALPHY_TASK, SANDCASTLE, SANDCASTLE_TASK } from '../support/peers.mjs';
import { AGENTCTL, BARE_NODE, withProject } from '../support/project.mjs';
import { raceRow, ratioRow } from '../support/rows.mjs';

const ROUNDS = 21;

/** Times each command against a Node that does nothing. A function gives a new command each time. */
async function againstNode(project, commands, options = {}) {
  const timed = Object.entries({ node: BARE_NODE, ...commands }).map(([name, command]) => [
    name,
    () => project.run(typeof command === 'function' ? command() : command, options[name]).ms,
  ]);
  const ms = await interleaved(ROUNDS, Object.fromEntries(timed));
  return { ms, row: (work, name, most) => ratioRow(work, ms[name], ['node', ms.node], most) };
}

export function version() {
  return withProject({}, async (project) => {
    fillLedger(project, 10_000);
    const { row } = await againstNode(project, {
      version: [...AGENTCTL, '--version'],
      status: [...AGENTCTL, 'status'],
      ralphy: [...RALPHY, '--version'],
      sandcastle: [...SANDCASTLE, '--version'],
    });

    return [
      row('`--version`', 'version', 1.7),
      row('… ralphy', 'ralphy'),
      row('… Sandcastle', 'sandcastle'),
      row('`status` with 10,000 runs', 'status', 3),
    ];
  });
}

export function dispatch() {
  return withProject({}, async (project) => {
    const { ms, row } = await againstNode(project, {
      agentctl: () => project.dispatchCommand(),
      ralphy: RALPHY_TASK,
      sandcastle: SANDCASTLE_TASK,
      agent: ['claude'],
    });

    return [
      row('A trivial contract, checked and sealed', 'agentctl', 6),
      raceRow('… against ralphy, which checks nothing', ms.agentctl, ['ralphy', ms.ralphy]),
      row('… Sandcastle, which checks nothing', 'sandcastle'),
      row('… the stand-in agent alone', 'agent'),
    ];
  });
}

export function hook() {
  return withProject({ config: { guards: { lead: true } } }, async (project) => {
    const { runId, release } = project.quietRun();
    while (project.agentctl('status', runId).stage !== 'working') await sleep(50);
    await sleep(500);

    const command = [...AGENTCTL, 'hook', 'pre-tool-use'];
    const call = (tool_name, tool_input) => ({
      env: { AGENTCTL_RUN_ID: runId },
      input: JSON.stringify({ cwd: project.repo, tool_name, tool_input }),
    });
    const calls = {
      command: call('Bash', { command: 'npm test 2>&1 | tail -20' }),
      denied: call('Write', { file_path: 'README.md', content: '' }),
    };
    if (!project.run(command, calls.denied).stdout.includes('deny')) throw new Error('The hook denied nothing.');

    const lead = { input: calls.command.input };
    if (!project.run(command, lead).stdout.includes('deny')) throw new Error("The lead's hook denied nothing.");

    const { row } = await againstNode(project, { command, denied: command, lead: command }, { ...calls, lead });
    release();
    project.agentctl('await', runId);

    return [
      row('`hook pre-tool-use`, allowing a command', 'command', 2.5),
      row('… denying an edit', 'denied', 2.5),
      row('… denying a command in a lead', 'lead', 2.5),
    ];
  });
}
