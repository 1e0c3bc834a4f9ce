import { toAgentctlError } from '../../system/errors.ts';

export interface Unread {
  source: string;
  reason: string;
}

/** Reads many sources, of which one that cannot be read is noted and does not hide the others. */
export class Reading {
  readonly unread: Unread[] = [];

  async from<Item>(source: string, read: () => Item[] | Promise<Item[]>): Promise<Item[]> {
    try {
      return await read();
    } catch (error) {
      this.note(source, error);
      return [];
    }
  }

  note(source: string, error: unknown): void {
    const { message, hint } = toAgentctlError(error);
    this.unread.push({ source, reason: `${message} ${hint}` });
  }
}
