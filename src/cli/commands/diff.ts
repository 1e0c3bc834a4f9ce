export { diff as run } from './runs.ts';
