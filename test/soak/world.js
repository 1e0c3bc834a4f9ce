import { fileURLToPath } from 'node:url';
import { Project } from './project.js';

export const WORKER = fileURLToPath(new URL('./worker.js', import.meta.url));

/** What the lanes, the killer and the audit share: one home, its projects, and the commands that are running. */
export class World {
  projects = [];
  problems = [];
  /** The running commands that may be killed, by pid. */
  commands = new Map();
  /** Every victim so far: a runner or a worker with its `runId`, a command with its `root`, `args` and `startedAt`. */
  kills = [];
  isStormy = true;
  isAbandoned = false;

  constructor(box) {
    this.box = box;
    const worker = { kind: 'plain', command: [process.execPath, WORKER] };
    // A killed worker uses an attempt, and the flows are to end on their work, not on the cap.
    box.configure({
      maxAttempts: 10,
      workers: { script: worker, critic: worker },
      pipeline: { approval: 'auto', reviewer: 'critic' },
    });
  }

  addProject(kind, files) {
    const project = new Project(this.box, `${kind}-${this.projects.length}`, files);
    this.projects.push(project);
    return project;
  }

  /** The command's JSON with its `exit`, which is null if it was killed. Without a `target` it never is. */
  async command(project, args, target) {
    if (this.isAbandoned) throw new Error(`${project.name} was still at \`${args.join(' ')}\``);

    const startedAt = new Date().toISOString();
    // Linux shares the processor out by session. In one with all its commands, the killer would starve.
    const { child, ended } = this.box.start([...args, '--json'], { cwd: project.root, detached: true });
    if (target !== undefined) this.commands.set(child.pid, { target, root: project.root, args, startedAt });
    child.on('exit', () => this.commands.delete(child.pid));

    const { code, stdout, stderr } = await ended;
    if (code === null) return { exit: null };
    if (stdout === '' || /^\s+at .+:\d+:\d+/m.test(stderr)) {
      throw new Error(`${project.name}: \`${args.join(' ')}\` broke down with exit ${code}: ${stderr}`);
    }
    return { ...JSON.parse(stdout), exit: code };
  }
}

export const ordersFor = (manner, file, random) => `SOAK ${manner} ${file} ${100 + random.below(700)}`;
export const checkOf = (file) => `grep done ${file}`;

/** A contract, kept in the project as users keep them, for a task that writes `src/<task>.txt`. */
export function contractIn(project, task, { manner, random, dispatch = 1, ...keys }) {
  const file = `src/${task}.txt`;
  return project.box.contract({
    name: `soak__${task}__d${dispatch}`,
    folder: `${project.root}/contracts`,
    body: `# ${task}\n${ordersFor(manner, file, random)}\n`,
    ...(keys.task_type === undefined && { scope: [file], verify: [checkOf(file)] }),
    ...keys,
  });
}
