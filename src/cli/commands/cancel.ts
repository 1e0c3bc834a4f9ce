export { cancel as run } from './runs.ts';
