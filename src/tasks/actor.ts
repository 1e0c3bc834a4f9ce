import os from 'node:os';

/** Who goes on the record when a command is not told. */
export function currentUser(): string {
  try {
    return os.userInfo().username;
  } catch {
    // In a container, the user may have no entry in the password file.
    return process.env.USER || 'unknown';
  }
}
