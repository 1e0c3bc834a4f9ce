import path from 'node:path';
import type { Checkout, WorkerCheckout } from '../checkout/checkout.ts';
import { LogWriter } from '../evidence/log.ts';
import type { Redactor } from '../evidence/redact.ts';
import { REPOSITORY_VARIABLES } from '../git/git.ts';
import { activityWriter } from '../job/activity.ts';
import { LOG_FOLDER, processMark } from '../job/observations.ts';
import { redactOutput, redactorFor } from '../job/redactor.ts';
import type { Policy } from '../sandbox/policy.ts';
import type { Supervise } from '../sandbox/sandbox.ts';
import { orUndefined } from '../system/errors.ts';
import type { Launch, Program, ProgramExit } from '../system/processes/launch.ts';
import { supervise } from '../system/processes/supervise.ts';
import { plural } from '../system/text.ts';
import { Confinement, type Purpose, sandboxOf } from './confinement.ts';
import type { Execution, JobInCheckout } from './execution.ts';

/** Inherited from whoever dispatched, these would point a worker at that caller's directory or run. */
const CALLER_VARIABLES = [...REPOSITORY_VARIABLES, 'OLDPWD', 'INIT_CWD', 'AGENTCTL_SESSION_ID'];

/** A job whose checkout is open. */
export type OpenExecution = Execution & { launcher: Launcher; checkout: WorkerCheckout };

/** Starts a run's worker and checks. They share one log, one live feed, one set of secrets, one cancel signal and one sandbox. */
export class Launcher {
  readonly redactor: Redactor;
  readonly #execution: Execution;
  readonly #log: LogWriter;
  readonly #writeActivity: (text: string) => void;
  readonly #confinement: Confinement | undefined;

  /** `nestedRepositories` are folders from the workspace root. */
  constructor(execution: Execution, nestedRepositories: string[] = []) {
    const { job, host, journal } = execution;
    this.redactor = redactorFor(job.plan, journal.observations.envFiles, host.secrets);
    this.#execution = execution;
    this.#log = new LogWriter(path.join(job.folder, LOG_FOLDER));
    this.#writeActivity = activityWriter(job.folder);
    this.#confinement = job.plan.sandbox && new Confinement(execution, job.plan.sandbox, nestedRepositories);
  }

  /** A held-out check's output is not logged, since no worker may see it. */
  launchFor(purpose: Purpose, checkout: Checkout): Launch {
    const log = purpose === 'held-out' ? () => {} : (text: string) => this.#log.write(text);
    return async (program) => this.#start(program, log, await this.policyFor(purpose, checkout));
  }

  /** Undefined if the run has no sandbox. */
  async policyFor(purpose: Purpose, checkout: Checkout): Promise<Policy | undefined> {
    return this.#confinement?.policyFor(purpose, checkout);
  }

  /** Throws if the run is to have a sandbox and cannot. Otherwise a worker might start before a check has shown that. */
  async probeSandbox(checkout: Checkout): Promise<void> {
    const policy = await this.policyFor('check', checkout);
    if (policy === undefined) return;

    const sandbox = sandboxOf(this.#execution);
    await sandbox.probe(policy, checkout.root, this.#supervise);
    this.#execution.journal.record({ sandbox: sandbox.kind });
  }

  readonly #supervise: Supervise = (program) => {
    const { job, host, journal } = this.#execution;
    return supervise(program, {
      mark: processMark(job.plan.runId),
      graceSeconds: job.plan.config.graceSeconds,
      spoolFolder: job.folder,
      cancel: host.cancel ?? new AbortController().signal,
      onStart: (leader) => journal.record({ leader }),
    });
  };

  /** Output is redacted before anyone sees it, the adapters included. */
  async #start(program: Program, log: (text: string) => void, policy: Policy | undefined): Promise<ProgramExit> {
    const output = redactOutput(this.redactor, (stream, text) => {
      log(text);
      program.onOutput(stream, text);
    });

    const redacted = { ...program, onOutput: output.onOutput };
    const exit = await (policy
      ? sandboxOf(this.#execution).run(redacted, policy, this.#supervise)
      : this.#supervise(redacted));
    output.end();

    if (exit.stoppedBy !== null) this.announce(`Stopped by agentctl (${exit.stoppedBy})`);
    if (exit.leftovers > 0)
      this.announce(`Stopped ${plural(exit.leftovers, 'leftover process', 'leftover processes')}`);
    return exit;
  }

  /** For the log and the live feed. */
  announce(message: string): void {
    this.#log.note(this.redactor.text(message));
    this.showActivity(message);
  }

  /** For the live feed alone. */
  showActivity(text: string): void {
    this.#writeActivity(this.redactor.text(text));
  }

  close(): void {
    this.#log.close();
    if (this.#confinement) orUndefined(() => sandboxOf(this.#execution).close());
  }
}

/** The environment of a run's worker and checks. */
export function environmentFor({ job, host, checkout }: JobInCheckout): NodeJS.ProcessEnv {
  const { plan, attempt } = job;
  const inherited = Object.entries(host.env).filter(([name]) => !CALLER_VARIABLES.includes(name));

  return {
    ...Object.fromEntries(inherited),
    ...plan.flow?.env,
    PWD: checkout.root,
    AGENTCTL_RUN_ID: plan.runId,
    AGENTCTL_TASK_ID: plan.contract.taskId,
    AGENTCTL_TASK_TYPE: plan.contract.taskType,
    AGENTCTL_ATTEMPT: String(attempt),
    ...(plan.sessionId !== null && { AGENTCTL_SESSION_ID: plan.sessionId }),
    ...checkout.environment(host.env),
  };
}
