/** Ctrl-C, `kill`, and a terminal that is closed. */
export const STOP_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Ctrl-C aborts the signal that `wait` is given. That ends the waiting, and the run goes on. */
export async function untilInterrupted<Value>(
  wait: (signal: AbortSignal) => Promise<Value>,
  signals: NodeJS.Signals[] = ['SIGINT'],
): Promise<Value> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();

  for (const signal of signals) process.on(signal, interrupt);
  try {
    return await wait(interruption.signal);
  } finally {
    for (const signal of signals) process.off(signal, interrupt);
  }
}

/** Aborted by any stop signal. The listeners are never removed: execa ends the process on a signal that only it listens for. */
export function abortOnStopSignals(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  return stop.signal;
}
