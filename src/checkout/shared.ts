import type { Warning } from '../system/errors.ts';
import type { SharedSpec, WorkerCheckout } from './checkout.ts';

/** A run happens in the workspace itself, so there is nothing to copy beforehand or to clear away afterwards. */
export class SharedCheckout implements WorkerCheckout {
  readonly root: string;
  readonly isWorkspace = true;

  constructor({ folder }: Pick<SharedSpec, 'folder'>) {
    this.root = folder;
  }

  environment(): Record<string, string> {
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
