import { type ProveOptions, prove } from '../../runs/prove/prove.ts';
import { EXIT, type ExitCode, toAgentctlError, usageError } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, print, tell } from '../output.ts';
import { abortOnStopSignals } from '../signals.ts';
import { proveView, withoutWorkflowCommands } from '../views/prove.ts';
import { errorMarkdown, proveMarkdown } from '../views/prove-markdown.ts';

type ProveInput = CommonInput & ProveOptions & { markdown?: boolean };

export async function run({ json, markdown, ...options }: ProveInput): Promise<ExitCode> {
  if (json && markdown) throw usageError('USAGE', '--json and --markdown exclude each other.', 'Leave one out.');

  const onProgress = (message: string) => tell(withoutWorkflowCommands(message));
  const result = await prove({ ...options, signal: abortOnStopSignals(), onProgress }).catch((error) => {
    // Whoever opens the job's summary should find the remedy there.
    if (markdown) print(withoutWorkflowCommands(errorMarkdown(toAgentctlError(error))));
    throw error;
  });

  present(json, result, () => withoutWorkflowCommands(markdown ? proveMarkdown(result) : proveView(result)));
  return result.verdict === 'proved' ? EXIT.ok : result.verdict === 'held' ? EXIT.decision : EXIT.failed;
}
