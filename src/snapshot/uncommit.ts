export * from './restore-git-state.ts';
