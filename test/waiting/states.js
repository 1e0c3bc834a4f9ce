/**
 * Every state in which something waits for a person, with the button that the walks press there. states.quick.test.js
 * fails if the source has a state that is missing here, and each walk fails unless it has passed all of its flow's.
 */
export const BUTTONS = {
  task: {
    'blocked-obstacle': 'resume',
    'blocked-question': 'answer',
    'blocked-fulfilled': 'approve',
    review_passed: 'approve',
    escalated: 'approve',
    qa_failed: 'skip-qa',
    merge_incomplete: 'resolve',
    merge_conflict: 'resolve',
    paused: 'resume',
    stopped: 'retry',
    failed: 'retry',
    stranded: 'retry',
  },
  plan: {
    scheduler: 'run',
    capacity: 'reset-capacity',
    budget: 'raise-budget',
    partial: 'land',
    'landing-refused': 'land',
    'landing-failed': 'append',
    'branch-ready': 'open-pull-request',
    'pull-request': 'fetch',
  },
  draft: {
    'draft-interrupted': 'resume',
    'draft-failure': 'resume',
    'draft-question': 'answer',
    'draft-gaps': 'request-changes',
    'draft-ready': 'start',
  },
  phase: {
    interrupted: 'run',
    blocked: 'retry',
    failed: 'retry',
    reopened: 'run',
    obstacle: 'run',
    budget: 'raise-budget',
    fulfilled: 'skip',
    'unknown-status': 'retry',
    held: 'accept',
    draft: 'start',
  },
  longrun: {
    stopped: 'run',
    limit: 'run',
    failed: 'run',
    blocked: 'answer',
    held: 'accept',
    obstacle: 'run',
    interrupted: 'run',
    fulfilled: 'count-as-done',
  },
};
