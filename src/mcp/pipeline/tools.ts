import { ACTION_TOOLS } from './actions.ts';
import { EVENT_TOOLS } from './events.ts';
import { PLANNING_TOOLS } from './planning.ts';
import { PROJECT_TOOLS } from './projects.ts';
import { SCHEDULING_TOOLS } from './scheduling.ts';
import { TASK_VIEW_TOOLS } from './tasks.ts';

export const PIPELINE_TOOLS = [
  ...PROJECT_TOOLS,
  ...PLANNING_TOOLS,
  ...SCHEDULING_TOOLS,
  ...TASK_VIEW_TOOLS,
  ...ACTION_TOOLS,
  ...EVENT_TOOLS,
];
