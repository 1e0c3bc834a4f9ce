export { resetWorktree as rewind } from './files.ts';
