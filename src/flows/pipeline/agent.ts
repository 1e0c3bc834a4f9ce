import type { Config } from '../../config/schema.ts';
import { agentNamed } from '../runtime/workers.ts';

export function requireAgent(config: Config, worker: string | null): void {
  const message = 'The worker "none" starts no agent, so it can neither work on a task nor review one.';
  agentNamed(config, worker, message, 'Name an agent in the contract, or in `defaultWorker`.');
}
