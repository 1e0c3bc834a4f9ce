import { execute } from '../database.ts';

/** True for one caller in `forMs`, unless the claim is lifted. A claim from before the clock was set back has lapsed. */
export function claimCourierStart(forMs: number): boolean {
  const claim = 'UPDATE outbox SET noCourierUntil = ?1 + ?2 WHERE noCourierUntil <= ?1 OR noCourierUntil > ?1 + 2 * ?2';
  return execute(claim, Date.now(), forMs) > 0;
}

export function liftCourierClaim(): void {
  execute('UPDATE outbox SET noCourierUntil = 0');
}
