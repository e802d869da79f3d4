import { Mutex } from '@thornbill/runtime';
import type { LookupAddress } from 'node:dns';
import { lookup, Resolver, TIMEOUT } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';
import { isIP, type LookupFunction } from 'node:net';
import { join } from 'node:path';

const PATIENCE = { timeout: 3000, tries: 2 };

const systemTurn = new Mutex();
const askedOfSystem = new Map<string, Promise<LookupAddress[]>>();

/**
 * For the few names that the operator has set. A process runs only two of the system's look-ups at
 * a time, and this takes one at most, so that Kafka and the database always have the other.
 */
export function resolveBySystem(name: string): Promise<LookupAddress[]> {
  const answer =
    askedOfSystem.get(name) ??
    systemTurn.run(() => lookup(name, { all: true })).finally(() => askedOfSystem.delete(name));
  askedOfSystem.set(name, answer);
  return answer;
}

/** The `lookup` option of a socket. `resolve` finds at least one address, or rejects. */
export function lookupBy(resolve: (name: string) => Promise<LookupAddress[]>): LookupFunction {
  return (name, { all }, done) => {
    resolve(name).then(
      (found) => (all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family)),
      (error: unknown) => done(error as Error, []),
    );
  };
}

/**
 * For tenants' names, any of which may be slow. It follows the system's hosts file and search
 * domains, but asks the name servers without a thread, so that no name waits for another.
 */
export class NameResolver {
  constructor(
    private readonly configFolder = '/etc',
    /** The system's if unset. */
    private readonly servers?: readonly string[],
  ) {}

  async resolve(name: string): Promise<LookupAddress[]> {
    const known = (await this.linesOf('hosts'))
      .filter((words) => words.includes(name, 1))
      .map(([address = '']) => address);
    const addresses = known.length > 0 ? known : await this.askServers(name);
    return addresses.map((address) => ({ address, family: isIP(address) }));
  }

  private async askServers(name: string): Promise<string[]> {
    const resolver = new Resolver(PATIENCE);
    if (this.servers !== undefined) resolver.setServers(this.servers);
    for (const candidate of await this.candidatesFor(name)) {
      const answers = await Promise.allSettled([
        resolver.resolve4(candidate),
        resolver.resolve6(candidate),
      ]);
      const found = answers.flatMap((answer) => ('value' in answer ? answer.value : []));
      if (found.length > 0) return found;
      // The next candidate may be somebody else's host.
      if (answers.some(isTimeout)) throw new Error(`The name server did not answer for ${name}`);
    }
    throw new Error(`No address was found for ${name}`);
  }

  /** In the order of resolv.conf(5). */
  private async candidatesFor(name: string): Promise<string[]> {
    if (name.endsWith('.')) return [name];
    const lines = await this.linesOf('resolv.conf');
    const [, ...domains] = lines.findLast(([key]) => key === 'search' || key === 'domain') ?? [];
    const ndots = lines.flat().findLast((word) => word.startsWith('ndots:')) ?? 'ndots:1';
    const searched = domains.map((domain) => `${name}.${domain}`);
    const isQualified = name.split('.').length > Number(ndots.slice('ndots:'.length));
    return isQualified ? [name, ...searched] : [...searched, name];
  }

  /** The words of each line, without comments. A system need not have the file. */
  private async linesOf(file: string): Promise<string[][]> {
    const text = await readFile(join(this.configFolder, file), 'utf8').catch(() => '');
    return text
      .toLowerCase()
      .split('\n')
      .map((line) => line.replace(/[#;].*/, '').match(/\S+/g) ?? []);
  }
}

function isTimeout(answer: PromiseSettledResult<unknown>): boolean {
  return 'reason' in answer && (answer.reason as NodeJS.ErrnoException).code === TIMEOUT;
}
