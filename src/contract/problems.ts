import { AgentctlError, EXIT, type Warning } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';
import { oneLine, plural } from '../system/text.ts';

/** What is wrong with a value, and how to correct it. A `Problem` adds where the value stands. */
export interface Flaw {
  message: string;
  fix: string;
}

export interface Problem extends Flaw {
  file: string;
  line: number;
}

const MOST_SHOWN = 50;

/** Everything that is wrong with a contract or a configuration, at once. */
export class InvalidFileError extends AgentctlError {
  readonly problems: Problem[];

  constructor(code: string, problems: Problem[], notes: string[] = []) {
    const hint = problems.length === 1 ? 'Correct that line' : `Correct these ${plural(problems.length, 'problem')}`;
    super(EXIT.usage, code, [describe(problems), ...notes].join('\n'), `${hint} and repeat the command.`);
    this.problems = problems;
  }

  override toJSON(): { code: string; message: string; hint: string; problems: Problem[] } {
    return { ...super.toJSON(), problems: this.problems };
  }
}

/** Collects the problems and warnings that are found while one file is read. */
export class Diagnostics {
  readonly file: string;
  readonly warnings: Warning[] = [];
  readonly #problems: Problem[] = [];

  constructor(file: string) {
    this.file = file;
  }

  get problems(): Problem[] {
    return this.#problems.toSorted((first, second) => first.line - second.line);
  }

  problem(line: number, message: string, fix: string): void {
    this.#problems.push({ file: this.file, line, message, fix });
  }

  /** Reports the flaw, if there is one, of the value that `subject` names. */
  flaw(line: number, subject: string, flaw: Flaw | null): void {
    if (flaw !== null) this.problem(line, `${subject}: ${flaw.message}.`, flaw.fix);
  }

  warn(code: string, message: string): void {
    this.warnings.push({ code, message });
  }
}

/** A piece of the user's file, shortened and in quotes for a message. */
export function quoted(text: string): string {
  return `"${oneLine(text, 100)}"`;
}

function describe(problems: Problem[]): string {
  const lines = problems
    .slice(0, MOST_SHOWN)
    .map(({ file, line, message, fix }) => `${displayPath(file)}:${line}: ${message}\n  Fix: ${fix}`);

  if (problems.length > MOST_SHOWN) lines.push(`and ${problems.length - MOST_SHOWN} more`);
  return lines.join('\n');
}

/** Such as `U+200B`. */
export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}
