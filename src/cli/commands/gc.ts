export { gc as run } from './tasks.ts';
