export { report as run } from './tasks.ts';
