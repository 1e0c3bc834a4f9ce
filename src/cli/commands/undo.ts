export { undo as run } from './tasks.ts';
