import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../views.ts';
import { ask, UNREACHABLE } from './api.ts';
import { changes } from './live.ts';

export interface Loading<Data> {
  data?: Data | undefined;
  problem?: Problem | undefined;
}

const REST_MS = 400;

/** What the board says at `path`, asked again after each change. The last answer stays until the next is there. */
export function useData<Data>(path: string, { isLive = true } = {}): Loading<Data> {
  const [state, setState] = useState<Loading<Data>>({});

  useEffect(() => {
    let isWanted = true;
    let isAsking = false;
    let hasAnswer = false;

    async function refresh() {
      if (isAsking || (hasAnswer && !isLive)) return;

      isAsking = true;
      const askedAt = changes.value;
      const reply = await ask<Data>(path);
      if (!isWanted) return;

      // Without a connection the page says so once, and keeps what it has.
      const isCutOff = reply.problem === UNREACHABLE || reply.problem?.code === 'TOKEN_REFUSED';
      setState((last) => (isCutOff && last.data !== undefined ? last : reply));
      hasAnswer = reply.problem === undefined;

      await new Promise((resolve) => setTimeout(resolve, REST_MS));
      isAsking = false;
      if (isWanted && changes.value !== askedAt) await refresh();
    }

    const unsubscribe = changes.subscribe(refresh);
    refresh();
    return () => {
      isWanted = false;
      unsubscribe();
    };
  }, [path, isLive]);

  return state;
}
