import type { Checkout } from '../checkout/checkout.ts';
import type { Host, Job } from '../job/job.ts';
import type { Journal } from '../job/observations.ts';

/** A job that is being executed. */
export interface Execution {
  job: Job;
  host: Host;
  journal: Journal;
  /** Set while the changes of a run that was cut short are recorded. */
  afterFailure?: { workerGoneAt: number | undefined };
}

/** Enough to tell how a worker would be started, without starting it. */
export type JobInCheckout = Pick<Execution, 'job' | 'host'> & { checkout: Checkout };
