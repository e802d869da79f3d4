import { readdirSync, readFileSync } from 'node:fs';

/** Linux reports CPU time in hundredths of a second, on every architecture. */
const MICROSECONDS_PER_TICK = 10_000;

interface Stat {
  readonly parent: number;
  readonly ownUs: number;
  readonly endedChildrenUs: number;
}

/** `path` is a process id, or `<pid>/task/<thread id>`. Undefined once it has ended. */
export function readStat(path: number | string): Stat | undefined {
  const text = readIfAlive(`/proc/${path}/stat`);
  if (text === undefined) return undefined;
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const micros = (index: number): number =>
    (Number(fields[index]) + Number(fields[index + 1])) * MICROSECONDS_PER_TICK;
  return { parent: Number(fields[1]), ownUs: micros(11), endedChildrenUs: micros(13) };
}

/** User and system time of the processes and all their descendants, ended ones included. */
export function cpuMicros(pids: readonly number[]): number {
  return [...withDescendants(pids).values()].reduce(
    (sum, stat) => sum + stat.ownUs + stat.endedChildrenUs,
    0,
  );
}

/** Proportional set size, which counts memory that they share only once. */
export function memoryBytes(pids: readonly number[]): number {
  return [...withDescendants(pids).keys()]
    .map((pid) => /^Pss:\s+(\d+)/m.exec(readIfAlive(`/proc/${pid}/smaps_rollup`) ?? '')?.[1] ?? 0)
    .reduce<number>((sum, kibibytes) => sum + Number(kibibytes) * 1024, 0);
}

export function withDescendants(roots: readonly number[]): Map<number, Stat> {
  const stats = readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readStat(name) : undefined;
    return stat ? [[Number(name), stat] as const] : [];
  });
  const family = new Map(stats.filter(([pid]) => roots.includes(pid)));
  const missing = roots.find((pid) => !family.has(pid));
  if (missing !== undefined) throw new Error(`There is no process ${missing} on this machine`);
  for (const member of family.keys()) {
    for (const [pid, stat] of stats) if (stat.parent === member) family.set(pid, stat);
  }
  return family;
}

function readIfAlive(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
