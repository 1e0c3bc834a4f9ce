export const LONGRUN_STATE = {
  objective: 'Café 登录',
  current_phase: 'one',
  phase_status: 'testing',
  last_verified_at: '',
  completed_phases: [],
  next_actions: [],
  tests_run: [],
  known_bugs: [],
  blockers: [],
  done_criteria: ['It adds'],
};
