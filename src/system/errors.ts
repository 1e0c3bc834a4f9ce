/** The exit codes of every command. */
export const EXIT = {
  ok: 0,
  failed: 1,
  usage: 2,
  decision: 3,
  machine: 4,
  stillRunning: 5,
  integrity: 6,
  limit: 124,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A message for the user that does not stop the command. */
export interface Warning {
  code: string;
  message: string;
}

/** Turns `{ CODE: condition && 'message' }` into a list of the warnings whose condition holds. */
export function warningsFrom(messages: Record<string, string | false | null | undefined>): Warning[] {
  return Object.entries(messages).flatMap(([code, message]) => (message ? { code, message } : []));
}

/** A failure with a stable code, a cause and a next step: the only kind of error that a user sees. */
export class AgentctlError extends Error {
  override readonly name = 'AgentctlError';
  readonly code: string;
  readonly hint: string;
  readonly exitCode: ExitCode;

  constructor(exitCode: ExitCode, code: string, message: string, hint: string) {
    super(message);
    this.exitCode = exitCode;
    this.code = code;
    this.hint = hint;
  }

  toJSON(): { code: string; message: string; hint: string } {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

const errorsExitingWith = (exitCode: ExitCode) => (code: string, message: string, hint: string) =>
  new AgentctlError(exitCode, code, message, hint);

export const usageError = errorsExitingWith(EXIT.usage);
export const refusal = errorsExitingWith(EXIT.decision);
export const machineError = errorsExitingWith(EXIT.machine);
export const integrityError = errorsExitingWith(EXIT.integrity);

/** Gives an error from Node or a dependency the code, the message and the hint that a user should see. */
export function toAgentctlError(error: unknown): AgentctlError {
  if (error instanceof AgentctlError) return error;

  const message = messageOf(error);
  if (hasErrorCode(error, 'ENOSPC', 'EDQUOT'))
    return machineError('DISK_FULL', `The disk is full: ${message}`, 'Free some space and repeat the command.');
  if (hasErrorCode(error, 'EFBIG')) {
    const hint = 'Free some space or raise the limit (`ulimit -f`), and repeat the command.';
    return machineError('DISK_FULL', `A file has reached the largest size that is allowed here: ${message}`, hint);
  }
  if (hasErrorCode(error, 'ENAMETOOLONG')) return pathTooLong(message.replace(/^ENAMETOOLONG[^']*/, ''));
  if (hasErrorCode(error, 'ENOENT') && message.includes('uv_cwd')) {
    const hint = 'Go to one that exists with `cd`, and repeat the command.';
    return machineError('FOLDER_GONE', 'The current folder has been deleted.', hint);
  }
  if (hasErrorCode(error, 'EACCES', 'EPERM', 'EROFS'))
    return machineError('ACCESS_DENIED', message, 'Check the permissions of that path and repeat the command.');
  return machineError(
    'INTERNAL',
    `Unexpected failure: ${message}`,
    'Repeat the command. If it fails again, report it with the output of the same command under AGENTCTL_DEBUG=1.',
  );
}

/** `subject` names the path. Its middle is left out if it is long, so that the hint is never cut off. */
export function pathTooLong(subject: string, limit = 'Linux allows 255 bytes in a name and 4,095 in a path') {
  const shown = subject.length > 400 ? `${subject.slice(0, 340)}…${subject.slice(-59)}`.toWellFormed() : subject;
  return machineError(
    'PATH_TOO_LONG',
    `A path is too long (${limit}): ${shown}`,
    "Give it or its folders shorter names, or remove it if a worker made it, and repeat the command. To move agentctl's home, set AGENTCTL_HOME.",
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** What `action` returns, or undefined if it throws. Only for a failure whose cause makes no difference. */
export function orUndefined<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** What `action` returns, or undefined if it throws an `AgentctlError`. Any other error is thrown on. */
export function unlessAgentctlError<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof AgentctlError) return undefined;
    throw error;
  }
}
