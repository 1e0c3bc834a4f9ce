import { usageError } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';
import { plural } from '../system/text.ts';

const MOST_CONTRACT_BYTES = 1024 * 1024;

export function refuseLargeContract(bytes: number, file: string): void {
  if (bytes <= MOST_CONTRACT_BYTES) return;

  throw usageError(
    'CONTRACT_TOO_LARGE',
    `${displayPath(file)} has ${plural(bytes, 'byte')}, and a contract may have 1 MiB.`,
    'Move the long material to a file in the workspace, and name that file in the contract.',
  );
}
