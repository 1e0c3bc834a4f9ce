const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const LEAD_IN = /(?:try again|retry|resets?|available again)(?: (?:in|after|at|on))? /gi;
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d)(?:ec(?:ond)?|in(?:ute)?|our|r|ay)?s?(?![a-z])[ ,]*(?:and )?/giy;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)/;
const CLOCK_TIME = /^(?:([a-z]{3,9} \d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}) )?(?:at )?)?(\d{1,2})(?::(\d\d))? ?([ap]m)/i;

/** When a usage limit ends, from the agent's message. Agents print clock times in this machine's time zone. */
export function resetTimeIn(message: string, now: Date): string | null {
  const times = [...message.matchAll(LEAD_IN)].map(({ 0: leadIn, index }) => {
    const phrase = message.slice(index + leadIn.length);
    const iso = ISO_TIME.exec(phrase)?.[0];
    return toTimestamp(iso ? Date.parse(iso) : (afterDuration(phrase, now) ?? atClockTime(phrase, now)));
  });
  return times.find((time) => time !== null) ?? null;
}

export function toTimestamp(milliseconds: number | undefined): string | null {
  const date = new Date(milliseconds ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}

function afterDuration(phrase: string, now: Date): number | undefined {
  const amounts = [...phrase.matchAll(AMOUNT)].map(
    ([, amount, unit = '']) => Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0),
  );
  return amounts.length === 0 ? undefined : amounts.reduce((sum, amount) => sum + amount, now.getTime());
}

function atClockTime(phrase: string, now: Date): number | undefined {
  const [, day, year = now.getFullYear(), hour, minute = '0', half] = CLOCK_TIME.exec(phrase) ?? [];
  if (half === undefined) return undefined;

  const time = day === undefined ? new Date(now) : new Date(`${day}, ${year}`);
  // The agent drops the seconds, so the limit may last until the end of that minute.
  time.setHours((Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0), Number(minute), 59, 0);

  if (time < now && day === undefined) time.setDate(time.getDate() + 1);
  return time < now ? undefined : time.getTime();
}
