export { recheck as run } from './tasks.ts';
