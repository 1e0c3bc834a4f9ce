import type { Warning } from '../system/errors.ts';
import type { SharedSpec, WorkerCheckout } from './checkout.ts';

/** A run happens in the workspace itself, so there is nothing to copy beforehand or to clear away afterwards. */
export class SharedCheckout implements WorkerCheckout {
  readonly root: string;
  readonly isWorkspace = true;
  readonly repository: string | null = null;

  constructor({ folder }: Pick<SharedSpec, 'folder'>) {
    this.root = folder;
  }

  relocate(text: string): string {
    return text;
  }

  environment(_inherited: Readonly<Record<string, string | undefined>>): Record<string, string> {
    return {};
  }

  fill(): void {}

  warnings(): Warning[] {
    return [];
  }

  discardEdits(): void {}

  close(): Warning[] {
    return [];
  }
}
