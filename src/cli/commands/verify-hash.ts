export { verifyHash as run } from './runs.ts';
