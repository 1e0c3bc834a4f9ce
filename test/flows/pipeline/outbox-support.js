import { onTestFinished, vi } from 'vitest';
import { move } from '../../../src/flows/pipeline/move.ts';
import { newPlan, schedule } from '../../../src/flows/pipeline/plans/schedule.ts';
import { specFrom } from '../../../src/flows/pipeline/plans/spec.ts';
import { registerProject } from '../../../src/flows/pipeline/projects.ts';
import { isLocked } from '../../../src/ledger/locks.ts';
import { sandbox } from '../../support/sandbox.js';

export const TO_REVIEW = ['executing', 'pending_review', 'reviewing'];

export const walk = (task, ...states) => states.reduce((current, state) => move(current, state), task);
export const hasCourier = () => isLocked('courier');

/** A sandbox with a plan. This process takes on the sandbox's environment, and so does any courier that it wakes. */
export async function planned({ config, titles = ['Fix the sum'] } = {}) {
  const box = sandbox({ config });
  for (const name of Object.keys({ ...process.env, ...box.env })) vi.stubEnv(name, box.env[name]);
  onTestFinished(() => vi.unstubAllEnvs());

  const project = registerProject(box.repo, 'Shop');
  const draft = newPlan({ projectId: project.id, title: 'Arithmetic', origin: 'contracts' });
  const wanted = titles.map((title, index) => ({
    projectId: project.id,
    taskId: `job-${index + 1}`,
    title,
    dependsOn: [],
    spec: specFrom(draft, { title, steps: [], criteria: [], scope: [], checks: [] }),
  }));
  const { plan, tasks } = await schedule(draft, wanted);
  return { box, project, plan, tasks, task: tasks[0] };
}

export function secondProject(box) {
  box.git('init', '--quiet', '../other');
  return registerProject(box.path('../other'), 'Other');
}
