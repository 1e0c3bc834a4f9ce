import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../../system/collections.ts';
import { type IndexEntry, objectsIn, stepKind } from '../plan-files.ts';

/** A file as it was last copied from the user's checkout, as it is there now, and as it is in the worktree. */
export interface Versions<Value> {
  base: Value;
  users: Value;
  own: Value;
}

/**
 * Merges a phase's index by its `steps`, or the list of phases by its `phases`. The keys that the user has changed win, and
 * the others keep what the phase has written. A completed step stays as it is, since its work is committed.
 */
export function mergeIndex(versions: Versions<IndexEntry>, list: 'steps' | 'phases'): IndexEntry {
  const idOf = (entry: IndexEntry) => String(entry[list === 'steps' ? 'step' : 'dir']);
  const byId = (index: IndexEntry) => new Map(objectsIn(index[list]).map((entry) => [idOf(entry), entry]));
  const [base, users, own] = [byId(versions.base), byId(versions.users), byId(versions.own)];
  const isFinal = (id: string) => list === 'steps' && stepKind({ status: String(own.get(id)?.status) }) === 'completed';

  // The order is the user's. An entry that only the worktree has stays behind the one that it followed.
  const ids = [...users.keys()].filter((id) => own.has(id) || !base.has(id));
  let position = 0;
  for (const id of own.keys()) {
    if (users.has(id)) position = ids.indexOf(id) + 1;
    else if (!base.has(id) || isFinal(id)) ids.splice(position++, 0, id);
  }

  // With no earlier version to go by, a `pending` is only what the plan began with.
  const baseOf = (id: string) => base.get(id) ?? (own.has(id) ? { status: 'pending' } : {});
  const entries = ids.map((id) =>
    isFinal(id) || !users.has(id)
      ? own.get(id)
      : mergeKeys({ base: baseOf(id), users: users.get(id) ?? {}, own: own.get(id) ?? {} }),
  );
  return { ...mergeKeys(versions), [list]: entries };
}

function mergeKeys({ base, users, own }: Versions<IndexEntry>): IndexEntry {
  const merged = unique([...Object.keys(own), ...Object.keys(users)]).map(
    (key) => [key, isDeepStrictEqual(base[key], users[key]) ? own[key] : users[key]] as const,
  );
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}
