import { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Labels = Record<string, string>;
type Readings = Iterable<readonly [Labels, number]>;

/** A plain number that Prometheus reads when it scrapes, so that counting costs one addition. */
export interface Tally {
  count: number;
}

const PREFIX = 'thornbill_';
const BATCH_SIZES = [1, 4, 16, 64, 256, 1024, 4096];

export class Metrics {
  readonly registry = new Registry();
  private readonly tallies = new Map<string, Map<string, Tally & { labels: Labels }>>();
  private readonly batchSizes = new Histogram({
    name: `${PREFIX}batch_size`,
    help: 'Items in each batched write.',
    labelNames: ['writer'],
    buckets: BATCH_SIZES,
    registers: [this.registry],
  });

  /** The same name and labels give the same tally. */
  counter(name: string, help: string, labels: Labels = {}): Tally {
    const family = this.tallies.get(name) ?? this.addCounter(name, help, Object.keys(labels));
    const key = JSON.stringify(labels);
    const tally = family.get(key) ?? { labels, count: 0 };
    family.set(key, tally);
    return tally;
  }

  gauge(
    name: string,
    help: string,
    labelNames: readonly string[],
    read: () => Readings | Promise<Readings>,
  ): void {
    new Gauge({
      name: PREFIX + name,
      help,
      labelNames,
      registers: [this.registry],
      async collect() {
        const readings = await read();
        this.reset();
        for (const [labels, value] of readings) this.set(labels, value);
      },
    });
  }

  recordBatch(writer: string, size: number): void {
    this.batchSizes.observe({ writer }, size);
  }

  private addCounter(
    name: string,
    help: string,
    labelNames: string[],
  ): Map<string, Tally & { labels: Labels }> {
    const family = new Map<string, Tally & { labels: Labels }>();
    this.tallies.set(name, family);
    new Counter({
      name: PREFIX + name,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        this.reset();
        for (const { labels, count } of family.values()) this.inc(labels, count);
      },
    });
    return family;
  }
}
