import type { Command } from '../shell/commands.ts';
import { type Edit, editOf, editsByCommand, editsInPatch } from '../shell/edits.ts';
import { pathOf } from '../shell/expand-paths.ts';
import { shellWord } from '../system/text.ts';

export interface ToolCall {
  cwd: string;
  toolName: string;
  toolInput: Record<string, unknown>;
}

/** What a tool call is about to do, whichever agent makes it. */
export interface ToolEffects {
  commands: Command[];
  edits: Edit[];
  /** Absolute paths, given to a tool that reads. */
  reads: string[];
}

const NOTHING: ToolEffects = { commands: [], edits: [], reads: [] };

export async function effectsOf({ toolName, toolInput, cwd }: ToolCall, env: NodeJS.ProcessEnv): Promise<ToolEffects> {
  const file = textOf(toolInput.file_path ?? toolInput.notebook_path ?? toolInput.path);
  const text = scriptOf(toolInput.command ?? toolInput.cmd ?? toolInput.input ?? toolInput.patch);

  if (/^(Write|Edit|MultiEdit|NotebookEdit)$/.test(toolName)) return { ...NOTHING, edits: editOf(file, cwd) };
  if (toolName === 'apply_patch') return { ...NOTHING, edits: editsInPatch(text, cwd) };
  if (/^(Read|Grep)$/.test(toolName)) return { ...NOTHING, reads: [pathOf(file, cwd)].filter((read) => read !== null) };
  if (!/^(Bash|shell|exec_command)$/.test(toolName)) return NOTHING;

  // The shell parser is most of a hook's code, and other tools do without it.
  const { commandsIn } = await import('../shell/commands.ts');
  const commands = commandsIn(text, pathOf(textOf(toolInput.workdir), cwd) ?? cwd, env);
  return { ...NOTHING, commands, edits: commands.flatMap(editsByCommand) };
}

function scriptOf(value: unknown): string {
  return Array.isArray(value) ? value.map((word) => shellWord(textOf(word))).join(' ') : textOf(value);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
