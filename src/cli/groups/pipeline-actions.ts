import { Option } from 'commander';
import { type CliCommand, define, loaderOf } from '../define.ts';

const commands = () => import('../commands/pipeline-actions.ts');
const load = loaderOf(commands);

/** Each row: the action, its arguments after `<task>`, its summary, and the end of its example. */
const ACTIONS = [
  [
    'approve',
    '',
    "Approve a reviewed task or a merger's held resolution; or count as done a task that needed no change",
    '',
  ],
  ['request-changes', ' [text]', 'Send a task back for a revision', ' "Quote fields with commas."'],
  [
    'resolve',
    ' [resolution] [text]',
    'Try a merge again, with any words for the merger; or settle an escalation: approve, request_changes, review or cancel',
    '',
  ],
  ['skip-qa', '', "Send a task whose QA failed on to its review, without QA's tests", ' --reason "The test is wrong"'],
  ['answer', ' [text]', "Answer a blocked worker's question", ' "Use semicolons."'],
  ['pause', '', 'Stop an active task for now. It keeps its work and its conversation', ''],
  ['resume', ' [text]', 'Go on with a paused or blocked task', ''],
  ['stop', '', 'End an active task. Its work is kept, and it can be retried', ''],
  ['cancel', '', 'Give a task up, in whatever state it is', ' --reason "No longer needed"'],
  ['retry', ' [text]', 'Start a failed, stopped or cancelled task afresh. Its earlier work is set aside', ''],
] as const;

export function addActionCommands(pipeline: CliCommand): void {
  for (const [action, moreArguments, summary, example] of ACTIONS) {
    const loadAction = async () => ({ run: (await commands()).taskAction(action) });
    const command = define(pipeline, `${action} <task>${moreArguments}`, loadAction).description(summary);
    withReasonOptions(command).examples(`pipeline ${action} export${example}`);

    if (moreArguments !== '') command.option('--feedback <text>', 'the words for the worker, in place of [text]');
    if (action === 'retry') command.option('--force', 'retry it once more after the third time');
  }

  define(pipeline, 'note <task> <text>', load('note'))
    .description('Put a remark on the record')
    .examples('pipeline note export "The schema is agreed: see docs/schema.md."')
    .byOption();

  withReasonOptions(define(pipeline, 'close <plan>', load('close')))
    .description('Give a plan up, and cancel its tasks. What was merged stays on its branch')
    .examples('pipeline close 3fa85f64');
}

function withReasonOptions(command: CliCommand): CliCommand {
  // Accepted for --reason, because other commands call it --note.
  const note = new Option('--note <text>').hideHelp();
  return command.option('--reason <text>', 'why, for the record').addOption(note).byOption();
}
