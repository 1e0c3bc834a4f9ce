export { logs as run } from './runs.ts';
