/** Node's `spawn`, which on Windows also starts `.cmd` shims and scripts. The package has no types. */
declare module 'cross-spawn' {
  export { spawn as default } from 'node:child_process';
}
