export { watch as run } from './runs.ts';
