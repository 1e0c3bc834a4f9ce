import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { registerProject } from '../../../src/flows/pipeline/projects.ts';
import { eventsAfter } from '../../../src/ledger/pipeline/events.ts';
import { getDraft } from '../../../src/ledger/pipeline/ideation.ts';
import { PLANNING_TOOLS } from '../../../src/mcp/pipeline/planning.ts';
import { SUM_CHECK, sandbox, until } from '../../support/sandbox.js';

export const task = (id, fields = {}) => ({
  id,
  title: `Do ${id}`,
  description: `All about ${id}.`,
  scope: [`src/${id}.js`],
  steps: ['Write it'],
  criteria: ['It works'],
  checks: [SUM_CHECK],
  ...fields,
});

export const TASKS = [task('sum'), task('docs', { dependencies: ['sum'] })];
export const propose = (tasks = TASKS) => `report({ report: ${JSON.stringify(JSON.stringify({ tasks }))} });`;
export const PASS = 'report();';
export const OBJECT = "report({ findings: [{ severity: 'high', message: '[coverage] Negatives are left out.' }] });";
export const BLOCK = "report({ status: 'blocked', summary: 'Integers or floats?' });";

/** Counts its calls in `turn`, and signals its prompt as `<name>-<turn>`. */
const script = (name, body) => `
  const turn = 1 + fs.readdirSync(process.env.SIGNALS).filter((file) => /^${name}-\\d+$/.test(file)).length;
  signal('${name}-' + turn, prompt());
  ${body}`;

/** A registered project with a scripted planner and critic. This process takes on its environment, and no other. */
export function planning({ planner = propose(), critic = PASS } = {}) {
  const box = sandbox({ config: { pipeline: { planner: 'planner', reviewer: 'critic' } } });
  box.worker(script('planner', planner), 'planner');
  box.worker(script('critic', critic), 'critic');

  for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());

  const project_id = registerProject(box.repo).id;
  const call = async (name, input) => {
    const tool = PLANNING_TOOLS.find((candidate) => candidate.name === `v1_${name}`);
    return tool.output.parse(await tool.call(tool.input.parse(input), { client: 'a test' }));
  };

  return {
    box,
    project_id,
    call,
    start: async (fields) =>
      (await call('start_ideation', { project_id, prompt: 'Fix the sum', ...fields })).session_id,
    pipeline: (...args) => box.json(['pipeline', ...args]),
    turns: (name) => fs.readdirSync(path.join(box.signals)).filter((file) => file.startsWith(`${name}-`)).length,
    events: (type) => eventsAfter({ type }),
    async settled(session_id) {
      await until(async () => !(await call('get_ideation_status', { session_id })).in_progress);
      await until(() => getDraft(session_id).loopPid === null);
      return call('get_plan', { session_id });
    },
  };
}
