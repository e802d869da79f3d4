import { type Database, type Fence } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import { deriveId, type RuleMessage, type Uuid } from '@thornbill/model';
import { afterAll, GroupCommit, type Tally } from '@thornbill/runtime';
import { createHash } from 'node:crypto';

export interface FailedMessage {
  /** Addressed to the node that failed, so that a replay starts there. */
  readonly message: RuleMessage;
  readonly error: Error;
}

interface Letter {
  /** The same each time that the record is delivered, so that a replay adds nothing. */
  readonly id: Uuid;
  readonly message?: RuleMessage;
  readonly error: Error;
  readonly record: Uint8Array;
}

const MAX_CAUSE_LENGTH = 4096;
const MAX_BATCH_BYTES = 1024 * 1024;

const INSERT = `
  INSERT INTO dead_letter (created_time, topic, id, tenant_id, rule_chain_id, rule_node_id, cause, record)
  SELECT $1, $2, * FROM unnest($4::uuid[], $5::uuid[], $6::uuid[], $7::uuid[], $8::text[], $9::bytea[])
  WHERE (SELECT check_epoch($2, $3)) ON CONFLICT DO NOTHING`;

/** Writes one partition's dead letters, for as long as this process is its newest owner. */
export class DeadLetterWriter {
  private readonly batches = new GroupCommit<Letter>({
    maxWeight: MAX_BATCH_BYTES,
    weigh: ({ record }) => record.length + 256,
    write: (letters) => this.write(letters),
  });

  constructor(
    private readonly database: Database,
    /** Named after the partition. */
    readonly fence: Fence,
    private readonly written: Tally,
    private readonly onRefused: (error: Error) => void,
  ) {}

  /** `settle` is called only once all are durable. */
  addFailures(failures: readonly FailedMessage[], settle: () => void): void {
    const letters = failures.map(({ message, error }) => {
      const record = ruleMessageCodec.encode(message);
      return { id: deriveId(digestOf(record)), message, error, record };
    });
    this.add(letters, settle);
  }

  addUndecodable(
    offset: number,
    { bytes, error }: { bytes: Uint8Array; error: Error },
    settle: () => void,
  ): void {
    const id = deriveId(this.fence.name, offset, digestOf(bytes));
    this.add(
      [{ id, error: new Error(`Undecodable record: ${error.message}`), record: bytes }],
      settle,
    );
  }

  private add(letters: readonly Letter[], settle: () => void): void {
    const done = afterAll(letters.length, (error) => (error ? this.onRefused(error) : settle()));
    for (const letter of letters) this.batches.add(letter, done);
  }

  private async write(letters: readonly Letter[]): Promise<void> {
    const values = [
      Date.now(),
      this.fence.name,
      this.fence.epoch,
      letters.map(({ id }) => id),
      letters.map(({ message }) => message?.tenantId),
      letters.map(({ message }) => message?.ruleChainId),
      letters.map(({ message }) => message?.ruleNodeId),
      letters.map(({ error }) => error.message.slice(0, MAX_CAUSE_LENGTH).replaceAll('\0', '\\0')),
      letters.map(({ record }) => record),
    ];
    await this.database.patiently(() => this.database.query(INSERT, values));
    this.written.count += letters.length;
  }
}

function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
