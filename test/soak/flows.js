import { checkOf, contractIn, ordersFor } from './world.js';

const MOST_SETBACKS = 5;
const STEPS = [0, 1];

/** Each sets a project up, and gives the command that carries the flow on and what must hold once it is done. */
export const FLOWS = {
  solve(world, random) {
    const project = world.addProject('solve');
    const contract = contractIn(project, 'one', { manner: 'learning', random });
    return {
      project,
      args: ['solve', contract, '--reviewer', 'critic'],
      isDelivered: ({ outcome }) => outcome === 'accepted' && isDone(project.read('src/one.txt')),
    };
  },

  phase(world, random) {
    const steps = STEPS.map((step) => ({ step, name: `part-${step}`, status: 'pending' }));
    const stepFile = (file) =>
      `# Step\n\n${ordersFor('good', file, random)}\n\n## Acceptance Criteria\n\n\`\`\`bash\n${checkOf(file)}\n\`\`\`\n`;
    const project = world.addProject('phase', {
      'phases/index.json': JSON.stringify({ phases: [{ dir: 'mvp', status: 'pending' }] }),
      'phases/mvp/index.json': JSON.stringify({ project: 'Soak', steps }),
      ...Object.fromEntries(STEPS.map((step) => [`phases/mvp/step${step}.md`, stepFile(`src/${step}.txt`)])),
    });

    const subjects = [
      ...STEPS.flatMap((step) => [`feat(mvp): step ${step} — part-${step}`, `chore(mvp): step ${step} output`]),
      'chore(mvp): mark phase completed\n',
    ];
    return {
      project,
      args: ['phase', 'run', 'mvp'],
      // What is committed while a step runs is folded back, by design.
      mayCommit: false,
      isDelivered: () =>
        areCommitted(project, STEPS) &&
        project.git('log', '--reverse', '--format=%s', 'main..HEAD') === subjects.join('\n'),
    };
  },

  longrun(world, random) {
    const project = world.addProject('longrun');
    const file = 'src/long.txt';
    const start = ['longrun', 'run', '--objective', ordersFor('long', file, random), '--verify', checkOf(file)];
    return {
      project,
      args: start,
      isDelivered: () =>
        isDone(project.read(file)) && JSON.parse(project.read('.codex-longrun/state.json')).phase_status === 'done',
    };
  },

  async pipeline(world, random) {
    const project = world.addProject('pipeline');
    const needs = { first: [], beside: [], after: ['first'] };
    const contracts = Object.entries(needs).map(([task, depends_on]) =>
      contractIn(project, task, { manner: 'good', random, depends_on }),
    );
    await world.command(project, ['pipeline', 'add', ...contracts]);

    return {
      project,
      args: ['pipeline', 'run'],
      isDelivered: () =>
        areCommitted(project, Object.keys(needs)) && project.git('worktree', 'list').trim().split('\n').length === 1,
    };
  },
};

/** Takes one flow after another to its end, for as long as the storm lasts. Returns how many. */
export async function flowLane(world, name, random) {
  let ended = 0;
  for (; world.isStormy; ended++) await drive(world, name, await FLOWS[name](world, random));
  return ended;
}

async function drive(world, name, { project, args, mayCommit = true, isDelivered }) {
  for (let setbacks = 0; ; ) {
    const ending = await world.command(project, args, name);
    if (ending.exit === 0 && isDelivered(ending)) return;

    // A flow whose runs keep dying gives up with exit 4, and says to repeat the command. Nothing else may stop it.
    const isSetback = ending.exit === 4 && ending.error === undefined && ++setbacks <= MOST_SETBACKS;
    if (ending.exit !== null && !isSetback) {
      return void world.problems.push(`${project.name} did not deliver: ${JSON.stringify(ending).slice(0, 1500)}`);
    }
    if (mayCommit) project.commitDraft();
  }
}

const isDone = (content) => content?.startsWith('done') === true;

function areCommitted(project, names) {
  return (
    names.every((name) => isDone(project.ask('show', `HEAD:src/${name}.txt`))) &&
    project.git('status', '--short', '--', 'src', 'phases') === ''
  );
}
