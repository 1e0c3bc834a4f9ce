import type { NextStep } from '../evidence/result.ts';
import type { RunRecord } from '../ledger/runs.ts';

export function nextStep(run: RunRecord, repeat: string): NextStep {
  if (run.deliverable) return { action: 'deliver', command: `agentctl diff ${run.id}` };

  switch (run.errorCode) {
    case 'NEEDS_INPUT':
      return { action: 'answer', command: repeat };
    case 'RATE_LIMIT':
    case 'PROVIDER_DOWN':
      return { action: 'wait', command: repeat };
    case 'WORKER_NOT_FOUND':
    case 'WORKER_SETUP':
    case 'AUTH':
    case 'PERMISSION_DENIED':
    case 'CHECK_SETUP':
      return { action: 'fix-setup', command: repeat };
    default:
      return { action: 'retry', command: run.attemptCounted ? `agentctl logs ${run.id}` : repeat };
  }
}
