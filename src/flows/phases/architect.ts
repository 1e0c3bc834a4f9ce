import fs from 'node:fs';
import { slugify } from '../../contract/draft.ts';
import { runsOfTask } from '../../ledger/runs.ts';
import { findTask } from '../../ledger/tasks.ts';
import { projectOf } from '../../project/identity.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { writeFlowContract } from '../runtime/contracts.ts';
import { Driver, type FlowObserver } from '../runtime/driver.ts';
import { planningPath } from './drafts.ts';

const PLANNING_PHASE = 'phase-planning';

/** A run whose result has not been read yet. */
interface Unread {
  request: string;
  dispatchId: string;
}

/** The read-only research runs of one `phase plan`. */
export class Architect {
  readonly #root: string;
  readonly #name: string;
  readonly #brief: string;
  readonly #worker: string | undefined;
  readonly #driver: Driver;

  constructor(root: string, name: string, brief: string, worker: string | undefined, observer: FlowObserver) {
    this.#root = root;
    this.#name = name;
    this.#brief = brief;
    this.#worker = worker;
    this.#driver = new Driver(observer);
  }

  /** Takes up the run of an interrupted command that asked the same, and otherwise starts one. */
  async ask(addition = ''): Promise<SealedResult> {
    const project = projectOf(this.#root);
    const task = { projectKey: project.key, phaseId: PLANNING_PHASE, taskId: slugify(this.#name) };
    const note = planningPath(this.#root, this.#name, 'unread.json');
    const request = sha256(JSON.stringify([this.#brief, this.#worker]));

    const [unread, record] = [readOwnJson<Unread>(note), findTask(task)];
    const runs = record !== undefined && unread?.request === request ? runsOfTask(record.ref) : [];
    const started = runs.findLast(({ dispatchId }) => dispatchId === unread?.dispatchId);

    const start = () => {
      const contract = writeFlowContract(
        task,
        { taskType: 'research', role: 'architect', workspace: this.#root, scope: [], outOfScope: [], checks: [] },
        `${this.#brief}\n${addition}`,
      );
      writeAtomically(note, JSON.stringify({ request, dispatchId: contract.dispatchId } satisfies Unread));
      return this.#driver.run(contract, { worker: this.#worker });
    };

    const result = await (started === undefined ? start() : this.#driver.follow(started.id));
    fs.rmSync(note, { force: true });
    return result;
  }
}
