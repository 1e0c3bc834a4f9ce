import path from 'node:path';
import { type ScriptLine, splitScript } from '../shell/lines.ts';
import { isWithin } from '../system/paths.ts';
import { findProgram } from '../system/processes/launch.ts';

/** The shell's `$0`. Its own error messages start with it, unlike those of any shell that the command starts in turn. */
const SHELL_NAME = 'agentctl-check';
const NOT_FOUND_EXIT = 127;

const POWERSHELL_GUARD = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';
const POWERSHELL_OPTIONS = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command'];

/** The command line that runs a check's command. */
export function shellCommand(command: string, cwd: string, env: NodeJS.ProcessEnv): string[] {
  if (process.platform === 'win32')
    return [findProgram('pwsh', cwd, env) ?? 'powershell.exe', ...POWERSHELL_OPTIONS, powerShellScript(command)];
  return [findProgram('bash', cwd, env) ?? '/bin/sh', '-c', '--', posixScript(command), SHELL_NAME];
}

/** The program that a line of the shell's output says is missing, unless it belongs to the workspace. */
export function missingProgram(line: string, command: string, root: string): string | undefined {
  // The wording depends on the locale, but not the shape: "<shell>: <line>: <program>: <complaint>".
  const name = line.includes(`${SHELL_NAME}:`)
    ? line.split(/: |：/).at(-2)?.trim()
    : /The term '([^']+)' is not recognized/.exec(line)?.[1];
  if (name === undefined || !command.split(/[\s;&|()<>'"`]+/).includes(name)) return undefined;

  // A missing program inside the workspace is the worker's fault, and not the machine's.
  const belongsToMachine = path.isAbsolute(name) ? !isWithin(root, name) : !/[\\/]/.test(name);
  return belongsToMachine ? name : undefined;
}

export function meansNotFound(exitCode: number): boolean {
  return exitCode === (process.platform === 'win32' ? 1 : NOT_FOUND_EXIT);
}

/**
 * `set -e` overlooks a failed `a && b` or `! a`. A function that returns the same status right afterwards is a plain
 * command, which it does not overlook, and which stays harmless in a condition or after `set +e`.
 */
function posixScript(command: string): string {
  const lines = splitScript(command);
  const commands = lines.filter((line) => line.command !== '');
  if (commands.length <= 1) return command;

  const guarded = new Set(commands.filter((line, index) => needsGuard(line, commands[index + 1])));
  const body = lines.map((line) => (guarded.has(line) ? `${line.source}agentctl_status $?\n` : line.source));
  return `set -e; agentctl_status() { return "$1"; }; ${body.join('')}`;
}

function needsGuard({ syntax }: ScriptLine, next: ScriptLine | undefined): boolean {
  const canFailUnseen = /&&|(^|;)\s*(!\s|\[\[|\(\()/.test(syntax);
  const isUnfinished = /(^|[\s;])(then|do|else|in|\{)$|(;;|[(&])$/.test(syntax);
  return canFailUnseen && !isUnfinished && next !== undefined && !/^(do\b|&&|\|\||\]\])/.test(next.syntax);
}

/** PowerShell goes on after a program fails, and exits with 0 or 1 whatever the program's code was. */
function powerShellScript(command: string): string {
  const lines = command.split('\n').filter((line, index, all) => index < all.length - 1 || line !== '');
  let depth = 0;

  const guarded = lines.flatMap((line, index) => {
    const syntax = line.replace(/'[^']*'|"[^"]*"|#.*/g, '_');
    depth += (syntax.match(/[{([]|@['"]\s*$/g)?.length ?? 0) - (syntax.match(/[})\]]|^['"]@/g)?.length ?? 0);

    const next = lines.slice(index + 1).find((later) => later.trim() !== '') ?? '';
    const goesOn = /([`|,=]|&&)\s*$/.test(syntax) || /^\s*([{|]|(else|elseif|catch|finally)\b)/i.test(next);
    return next !== '' && (depth > 0 || goesOn || line.trim() === '') ? [line] : [line, POWERSHELL_GUARD];
  });
  return ["$ErrorActionPreference = 'Stop'", ...guarded, 'exit $LASTEXITCODE'].join('\n');
}

/** Each command starts in the same folder, whatever the one before it did. */
export function asOneScript(commands: string[]): string {
  const needsSubshells = commands.length > 1 && process.platform !== 'win32';
  return commands.map((command) => (needsSubshells ? `(\n${command}\n)` : command)).join('\n');
}

/** The command, with these variables set for it. */
export function withVariables(command: string, variables: Record<string, string>): string {
  const set = ([name, value]: [string, string]) =>
    process.platform === 'win32'
      ? `$env:${name} = '${value.replaceAll("'", "''")}'`
      : `export ${name}='${value.replaceAll("'", "'\\''")}'`;
  return [...Object.entries(variables).map(set), command].join('; ');
}
