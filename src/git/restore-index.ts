export { compareIndexes, currentEntries, type IndexChange, restoreIndex } from '../snapshot/restore-index.ts';
export { waitForIndex } from './require-idle.ts';
