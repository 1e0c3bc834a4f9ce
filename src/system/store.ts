import { AsyncLocalStorage } from 'node:async_hooks';
import path from 'node:path';
import { homePath } from './home.ts';

const storeOfJob = new AsyncLocalStorage<string>();

/** A path in the folder that holds snapshots, file contents and unaccepted settings: a job's own store, else the home. */
export function storePath(...parts: string[]): string {
  return path.resolve(storeOfJob.getStore() ?? homePath(), ...parts);
}

/** Makes `folder` the store for everything that `work` calls, also while other jobs run in this process. */
export function withStore<Value>(folder: string, work: () => Value): Value {
  return storeOfJob.run(folder, work);
}
