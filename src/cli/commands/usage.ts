export { usage as run } from './runs.ts';
