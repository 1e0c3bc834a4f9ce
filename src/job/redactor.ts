import path from 'node:path';
import { Redactor } from '../evidence/redact.ts';
import { collectSecrets } from '../evidence/secrets.ts';
import { unique } from '../system/collections.ts';
import type { OutputStream, Program } from '../system/processes/launch.ts';
import type { RunPlan } from './plan.ts';

/** Knows every secret within the worker's easy reach. `envFiles` are paths from the workspace root. */
export function redactorFor({ worker, workspace, tree }: RunPlan, envFiles: string[], hostSecrets: string[]): Redactor {
  const files = [path.join(tree, '.env'), ...envFiles.map((file) => path.join(workspace, file))];
  return new Redactor(unique([...hostSecrets, ...collectSecrets([worker.env], files)]));
}

/** Passes a program's output on without its secrets. `end` delivers what was held back. */
export function redactOutput(redactor: Redactor, deliver: Program['onOutput']) {
  const streamTo = (stream: OutputStream) => redactor.stream((text) => deliver(stream, text));
  const streams = { stdout: streamTo('stdout'), stderr: streamTo('stderr') };

  return {
    onOutput: (stream: OutputStream, text: string) => streams[stream].write(text),
    end() {
      streams.stderr.end();
      streams.stdout.end();
    },
  };
}
