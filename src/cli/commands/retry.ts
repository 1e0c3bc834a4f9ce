export { retry as run } from './tasks.ts';
