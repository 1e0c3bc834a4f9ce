import { type Command, commandsIn, pathOf } from '../shell/commands.ts';
import { type Edit, editOf, editsByCommand, editsInPatch } from '../shell/edits.ts';
import { shellWord } from '../system/text.ts';

export interface ToolCall {
  cwd: string;
  toolName: string;
  toolInput: Record<string, unknown>;
}

/** What a tool call is about to do, whichever agent makes it. */
export interface Intent {
  commands: Command[];
  edits: Edit[];
  /** Absolute paths, given to a tool that reads. */
  reads: string[];
}

const NOTHING: Intent = { commands: [], edits: [], reads: [] };

export function intentOf({ toolName, toolInput, cwd }: ToolCall, env: NodeJS.ProcessEnv): Intent {
  const file = textOf(toolInput.file_path ?? toolInput.notebook_path ?? toolInput.path);
  const text = scriptOf(toolInput.command ?? toolInput.cmd ?? toolInput.input ?? toolInput.patch);

  switch (toolName) {
    case 'Write':
    case 'Edit':
    case 'MultiEdit':
    case 'NotebookEdit':
      return { ...NOTHING, edits: editOf(file, cwd) };
    case 'apply_patch':
      return { ...NOTHING, edits: editsInPatch(text, cwd) };
    case 'Read':
    case 'Grep':
      return { ...NOTHING, reads: [pathOf(file, cwd)].filter((read) => read !== null) };
    case 'Bash':
    case 'shell':
    case 'exec_command': {
      const commands = commandsIn(text, pathOf(textOf(toolInput.workdir), cwd) ?? cwd, env);
      return { ...NOTHING, commands, edits: commands.flatMap(editsByCommand) };
    }
    default:
      return NOTHING;
  }
}

function scriptOf(value: unknown): string {
  return Array.isArray(value) ? value.map((word) => shellWord(textOf(word))).join(' ') : textOf(value);
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
