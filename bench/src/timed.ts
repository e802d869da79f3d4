/** Runs the rounds one after another, and gives that quantile of their times. */
export async function timedMs(
  rounds: number,
  quantile: number,
  work: (round: number) => Promise<unknown>,
): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    await work(round);
    times.push(performance.now() - startedAt);
  }
  return quantileOf(times, quantile);
}

export function quantileOf(times: readonly number[], quantile: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * quantile) - 1] ?? NaN;
}
