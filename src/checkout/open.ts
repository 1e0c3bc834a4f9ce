import type { Checkout, CleanSpec, WorkerCheckout, WorkerCheckoutSpec, WorktreeSpec } from './checkout.ts';
import { CleanCheckout } from './clean.ts';
import { readOnlyCheckout } from './read-only.ts';
import { SharedCheckout } from './shared.ts';
import { Worktree } from './worktree.ts';

/**
 * The one way to get a checkout. It copies nothing yet. Record `root` before filling one for a run: after a crash, opening
 * that folder again and closing it clears it away.
 */
export function openCheckout(spec: CleanSpec): CleanCheckout;
export function openCheckout(spec: WorktreeSpec): Worktree;
export function openCheckout(spec: WorkerCheckoutSpec): WorkerCheckout;
export function openCheckout(spec: WorkerCheckoutSpec | CleanSpec): Checkout {
  switch (spec.kind) {
    case 'shared':
      return new SharedCheckout(spec);
    case 'worktree':
      return new Worktree(spec);
    case 'read-only':
      return readOnlyCheckout(spec);
    case 'clean':
      return new CleanCheckout(spec);
  }
}
