const TOOLS_BY_COMMAND: Record<string, string> = {
  dispatch: 'execute_engineering_task',
  await: 'await_task_execution_result',
  validate: 'validate_contract',
  retry: 'draft_retry',
  takeover: 'draft_takeover',
  recheck: 'recheck_run',
  accept: 'accept_run',
  cancel: 'cancel_run',
  undo: 'undo_run',
  diff: 'read_diff',
  report: 'read_diff',
  logs: 'read_log',
  'task show': 'show_task',
  'verify-hash': 'verify_hashes',
  'pipeline accept': 'v1_accept_plan_and_schedule',
  'pipeline add': 'v1_schedule_contracts',
  'pipeline append': 'v1_append_task_to_plan',
  'pipeline events': 'v1_get_recent_events',
  'pipeline register': 'v1_register_project',
  'pipeline show': 'v1_get_task_detail',
  'pipeline status': 'v1_get_pipeline_overview',
  'pipeline verify': 'v1_trigger_plan_verification',
};

/** Hints name commands, which a sandboxed lead cannot run. This is the tool for the first of them, if there is one. */
export function toolFor(hint: string): string | undefined {
  const [, command = ''] = /agentctl ((?:task |pipeline )?[a-z-]+)/.exec(hint) ?? [];
  return Object.hasOwn(TOOLS_BY_COMMAND, command) ? TOOLS_BY_COMMAND[command] : undefined;
}
