const FACTORS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

export function duration(text: string): number {
  const match = /^(\d+)([smh])$/.exec(text);
  if (!match) throw new Error(`not a duration: ${text}`);
  return Number(match[1]) * FACTORS[match[2]];
}
