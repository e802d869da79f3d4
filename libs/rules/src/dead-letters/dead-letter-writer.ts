import { type Database, type Fence } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import { deriveId, type RuleMessage, type Uuid } from '@thornbill/model';
import { afterAll, GroupCommit, type Tally } from '@thornbill/runtime';
import { createHash } from 'node:crypto';
import type { LetterKind } from './letter-kind.js';
import { type Counted, COUNTED_COLUMNS, type DeadLetterTotals } from './dead-letter-totals.js';

export interface FailedMessage {
  /** Addressed to the node that failed, so that a replay starts there. */
  readonly message: RuleMessage;
  readonly error: Error;
}

interface Letter {
  /** The same each time that the record is delivered, so that a replay adds nothing. */
  readonly id: Uuid;
  readonly kind: LetterKind;
  readonly message?: RuleMessage;
  readonly error: Error;
  readonly record: Uint8Array;
}

const MAX_CAUSE_LENGTH = 4096;
const MAX_BATCH_BYTES = 1024 * 1024;
/** About what a row and its index entries take beside its record and its cause. */
const ROW_OVERHEAD_BYTES = 256;

const COLUMNS =
  'id, tenant_id, rule_chain_id, rule_node_id, cause, record, kind, sender_id, received_us';
const INSERT = `
  INSERT INTO dead_letter (created_time, topic, ${COLUMNS}, counted_bytes)
  SELECT $1, $2, *, octet_length(record) + octet_length(cause) + ${ROW_OVERHEAD_BYTES}
  FROM unnest($4::uuid[], $5::uuid[], $6::uuid[], $7::uuid[], $8::text[], $9::bytea[], $10::text[], $11::uuid[], $12::bigint[])
    AS letter (${COLUMNS})
  WHERE (SELECT check_epoch($2, $3)) ON CONFLICT DO NOTHING RETURNING ${COUNTED_COLUMNS}`;

/** Writes one partition's dead letters, for as long as this process is its newest owner. */
export class DeadLetterWriter {
  private readonly batches = new GroupCommit<Letter>({
    maxWeight: MAX_BATCH_BYTES,
    weigh: ({ record }) => record.length + ROW_OVERHEAD_BYTES,
    write: (letters) => this.write(letters),
  });

  constructor(
    private readonly database: Database,
    private readonly totals: DeadLetterTotals,
    /** Named after the partition. */
    readonly fence: Fence,
    private readonly written: Tally,
    private readonly onRefused: (error: Error) => void,
  ) {}

  /** `settle` is called only once all are durable. */
  addFailures(failures: readonly FailedMessage[], settle: () => void): void {
    const letters = failures.map((failure) =>
      letterOf(failure, failure.message.senderId === undefined ? 'other' : 'readings'),
    );
    this.add(letters, settle);
  }

  addRefused(refused: FailedMessage, settle: () => void): void {
    this.add([letterOf(refused, 'refused')], settle);
  }

  addUndecodable(
    offset: number,
    { bytes, error }: { bytes: Uint8Array; error: Error },
    settle: () => void,
  ): void {
    this.addRecord(offset, bytes, new Error(`Undecodable record: ${error.message}`), settle);
  }

  /** For a record that is no rule message. */
  addRecord(offset: number, record: Uint8Array, error: Error, settle: () => void): void {
    const id = deriveId(this.fence.name, offset, digestOf(record));
    this.add([{ id, kind: 'other', error, record }], settle);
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
      letters.map(({ kind }) => kind),
      letters.map(({ message }) => message?.senderId),
      letters.map(({ message }) => message && Math.round(message.receivedUs)),
    ];
    await this.database.retryDuringOutage(() =>
      this.database.transaction(async (transaction) =>
        this.totals.add(transaction, await transaction.query<Counted>(INSERT, values)),
      ),
    );
    this.written.count += letters.length;
  }
}

function letterOf({ message, error }: FailedMessage, kind: LetterKind): Letter {
  const record = ruleMessageCodec.encode(message);
  return { id: deriveId(digestOf(record)), kind, message, error, record };
}

function digestOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
