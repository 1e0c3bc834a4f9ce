import path from 'node:path';
import { LogWriter } from '../evidence/log.ts';
import type { Redactor } from '../evidence/redact.ts';
import { ActivityWriter } from '../runs/activity.ts';
import type { Launch } from '../system/processes/launch.ts';
import { supervise } from '../system/processes/supervise.ts';
import { plural } from '../system/text.ts';
import type { Job } from './job.ts';
import { type Journal, LOG_FOLDER, processMark } from './observations.ts';
import { redactOutput, redactorFor } from './redactor.ts';

/** What a run's worker and checks share: one log, one live feed, one set of secrets, one way to be cancelled. */
export class RunConsole {
  readonly redactor: Redactor;
  readonly #job: Job;
  readonly #journal: Journal;
  readonly #cancel: AbortSignal;
  readonly #log: LogWriter;
  readonly #activity: ActivityWriter;

  constructor(job: Job, journal: Journal, cancel: AbortSignal) {
    this.redactor = redactorFor(job.plan, journal.observations.envFiles);
    this.#job = job;
    this.#journal = journal;
    this.#cancel = cancel;
    this.#log = new LogWriter(path.join(job.folder, LOG_FOLDER));
    this.#activity = new ActivityWriter(job.folder);
  }

  /** Output is redacted before anyone sees it, the adapters included. */
  readonly launch: Launch = async (program) => {
    const output = redactOutput(this.redactor, (stream, text) => {
      this.#log.write(text);
      program.onOutput(stream, text);
    });

    const ending = await supervise(
      { ...program, onOutput: output.onOutput },
      {
        mark: processMark(this.#job.plan.runId),
        graceSeconds: this.#job.plan.config.graceSeconds,
        spoolFolder: this.#job.folder,
        cancel: this.#cancel,
        onStart: (leader) => this.#journal.record({ leader }),
      },
    );
    output.end();

    if (ending.stoppedBy !== null) this.announce(`Stopped by agentctl (${ending.stoppedBy})`);
    if (ending.leftovers > 0)
      this.announce(`Stopped ${plural(ending.leftovers, 'leftover process', 'leftover processes')}`);
    return ending;
  };

  /** For the log and the live feed. */
  announce(message: string): void {
    this.#log.note(this.redactor.text(message));
    this.showActivity(message);
  }

  /** For the live feed alone. */
  showActivity(text: string): void {
    this.#activity.write(this.redactor.text(text));
  }

  close(): void {
    this.#log.close();
  }
}
