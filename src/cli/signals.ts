/** Ctrl-C, `kill`, and a terminal that is closed. */
export const STOP_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Ctrl-C ends a wait, never the run. */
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

/** The listeners stay, since execa ends the process on a signal that nobody else is listening for. */
export function stopRequests(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => stop.abort());
  return stop.signal;
}
