export * from './worker-edits.ts';
