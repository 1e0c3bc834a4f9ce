export { patchBetween } from '../snapshot/uncommitted.ts';
export { tipOf } from './branch.ts';
export { changedBetween, mergeBase, renamesBetween } from './history.ts';
