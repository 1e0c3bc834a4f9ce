import type { ErrorJson } from '../views.ts';

export type Reply<Data> = { data: Data; problem?: undefined } | { data?: undefined; problem: ErrorJson };

export const token = new URLSearchParams(location.search).get('token') ?? '';

export const UNREACHABLE: ErrorJson = {
  code: 'UNREACHABLE',
  message: 'The board does not answer.',
  hint: 'Check that `agentctl ui` is still running.',
};

/** Posts if there is a body. Never throws. */
export async function callApi<Data>(path: string, body?: object): Promise<Reply<Data>> {
  try {
    const response = await fetch(`/api${path}`, {
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    const answer = await response.json();
    return response.ok ? { data: answer } : { problem: answer.error };
  } catch {
    return { problem: UNREACHABLE };
  }
}
