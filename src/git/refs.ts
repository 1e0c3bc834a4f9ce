export { patchBetween } from '../snapshot/patch.ts';
export { tipOf } from './branch.ts';
export { changedBetween, mergeBase, renamesBetween } from './history.ts';
