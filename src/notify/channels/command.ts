import { shellCommand } from '../../checks/shell.ts';
import { Tail } from '../../system/lines.ts';
import type { Program } from '../../system/processes/launch.ts';
import { superviseOutsideRun } from '../../system/processes/supervise.ts';
import type { Notification, SendOptions, Transport } from '../notification.ts';

const KEPT_CHARACTERS = 16 * 1024;
const GRACE_SECONDS = 1;

/** A string is for the shell, and a list is a program with its arguments. The notification is never part of either. */
export function command(configured: string | string[]): Transport {
  return {
    secrets: [configured].flat().flatMap((word) => word.match(/https?:\/\/[^\s'"]+/gi) ?? []),
    send: (notification, options) => run(configured, notification, options),
  };
}

async function run(configured: string | string[], notification: Notification, options: SendOptions) {
  const { cwd, timeoutSeconds, cancel } = options;
  const output = new Tail(KEPT_CHARACTERS);
  const program: Program = {
    command: typeof configured === 'string' ? shellCommand(configured, cwd, process.env) : configured,
    cwd,
    env: { ...process.env, ...variablesOf(notification) },
    input: `${JSON.stringify(notification)}\n`,
    timeoutSeconds,
    onOutput: (_stream, text) => output.write(text),
  };
  const { stoppedBy, exitCode, signal, startError } = await superviseOutsideRun(program, GRACE_SECONDS, cancel);

  if (startError !== null) return { cause: 'the command could not be started', said: startError };
  if (stoppedBy === null && exitCode === 0) return null;

  const ending = exitCode === null ? `was ended by ${signal}` : `exited with ${exitCode}`;
  const how = stoppedBy === null ? ending : `did not finish within ${timeoutSeconds} s`;
  return { cause: `the command ${how}`, said: output.text().trimEnd().split('\n').slice(-3).join('\n') };
}

function variablesOf({ status, title, short, message, project }: Notification): NodeJS.ProcessEnv {
  return {
    AGENTCTL_NOTIFY_STATUS: status,
    AGENTCTL_NOTIFY_TITLE: title,
    AGENTCTL_NOTIFY_SHORT: short,
    AGENTCTL_NOTIFY_MESSAGE: message,
    AGENTCTL_NOTIFY_PROJECT: project,
  };
}
