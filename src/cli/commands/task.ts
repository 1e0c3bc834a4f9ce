export { taskClose as close, taskList as list, taskReopen as reopen, taskShow as show } from './tasks.ts';
