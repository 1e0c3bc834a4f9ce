import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode, messageOf, usageError } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';
import { CONTRACT_SUFFIX, type Contract } from './contract.ts';
import { refuseLargeContract } from './limit.ts';
import { isContractPath } from './names.ts';
import { parseContract } from './parse.ts';
import { InvalidFileError } from './problems.ts';

/** `bytes` are the very ones that were parsed and hashed. */
export function readContract(file: string): { contract: Contract; bytes: Buffer } {
  const absolute = path.resolve(file);
  const stats = access(absolute, () => fs.statSync(absolute));

  if (!stats.isFile()) {
    throw usageError(
      'CONTRACT_NOT_FOUND',
      `${displayPath(absolute)} is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}.`,
      `Name a file that ends in ${CONTRACT_SUFFIX}.`,
    );
  }

  if (!isContractPath(absolute)) {
    const message = `A contract's name ends in ${CONTRACT_SUFFIX}.`;
    const fix = `Rename the file to <phase_id>__<task_id>__<dispatch_id>${CONTRACT_SUFFIX}.`;
    throw new InvalidFileError('CONTRACT_INVALID', [{ file: absolute, line: 1, message, fix }]);
  }

  refuseLargeContract(stats.size, absolute);
  const bytes = access(absolute, () => fs.readFileSync(absolute));
  return { contract: parseContract(bytes, absolute), bytes };
}

function access<Value>(file: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const isMissing = hasErrorCode(error, 'ENOENT', 'ENOTDIR');
    throw usageError(
      'CONTRACT_NOT_FOUND',
      isMissing ? `There is no contract at ${displayPath(file)}.` : `Cannot read the contract: ${messageOf(error)}`,
      isMissing ? 'Check the path, or write one with `agentctl new "<title>"`.' : 'Check the path and its permissions.',
    );
  }
}
