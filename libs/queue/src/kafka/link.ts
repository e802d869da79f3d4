import { Mutex, TimeoutError, withTimeout } from '@thornbill/runtime';
import type { Kafka } from 'kafkajs';
import type { Connection, Connector } from './connector.js';

const DEFAULT_TIMEOUT_MS = 15_000;

/**
 * One kafkajs client, used by one caller at a time and replaced after any failure. kafkajs keeps
 * state that a failure spoils, such as who leads a topic.
 */
export class Link<Client extends { connect(): Promise<void> }> {
  private current: { connection: Connection; client: Promise<Client> } | undefined;
  private readonly mutex = new Mutex();
  private isClosed = false;

  constructor(
    private readonly connector: Connector,
    private readonly create: (kafka: Kafka) => Client,
    private readonly timeoutMs = DEFAULT_TIMEOUT_MS,
  ) {}

  use<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    const startBy = performance.now() + this.timeoutMs;
    return this.mutex.run(async () => {
      if (this.isClosed) throw new Error('The queue is closed');
      if (performance.now() > startBy) throw new TimeoutError('Kafka is not answering');
      try {
        return await withTimeout(this.client().then(work), this.timeoutMs, 'A request to Kafka');
      } catch (error) {
        this.discard();
        throw error;
      }
    });
  }

  close(): void {
    this.isClosed = true;
    this.discard();
  }

  private client(): Promise<Client> {
    if (this.current === undefined) {
      const connection = this.connector.open();
      const client = this.create(connection.kafka);
      this.current = { connection, client: client.connect().then(() => client) };
    }
    return this.current.client;
  }

  private discard(): void {
    this.current?.connection.destroy();
    this.current = undefined;
  }
}
