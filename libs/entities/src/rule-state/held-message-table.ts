import { Injectable } from '@nestjs/common';
import { checkFence, Database, type Fence } from '@thornbill/database';
import { ruleMessageCodec } from '@thornbill/messages';
import type { RuleMessage, Uuid } from '@thornbill/model';

export interface HeldMessage {
  /** The same each time that it is held for the same reason, so that a replay adds nothing. */
  readonly id: Uuid;
  readonly lane: string;
  /** A time in microseconds. A lane gives its messages in this order, and none before that time. */
  readonly position: number;
  /** In milliseconds. Until then the message waits at the head of its lane. */
  readonly dueAt: number;
  /** How often it has failed. */
  readonly attempts: number;
  readonly message: RuleMessage;
}

export interface LaneRequest {
  readonly lane: string;
  readonly limit: number;
}

export interface LaneContents {
  readonly messages: HeldMessage[];
  /** When the first message that lies ahead in time can be had. */
  nextAt: number | undefined;
}

const READ = `
  SELECT wanted.lane, held.* FROM unnest($2::text[], $3::int[]) AS wanted (lane, size), LATERAL (
    (SELECT id, position, due_at AS "dueAt", attempts, record FROM held_message
     WHERE topic = $1 AND lane = wanted.lane AND position <= $4 AND id <> ALL ($5) ORDER BY position LIMIT size)
    UNION ALL
    (SELECT id, position, due_at, attempts, NULL FROM held_message
     WHERE topic = $1 AND lane = wanted.lane AND position > $4 ORDER BY position LIMIT 1)
  ) AS held ORDER BY position`;

/** Messages that have left their partition and wait to be processed. Only its owner, named by a fence, touches them. */
@Injectable()
export class HeldMessageTable {
  constructor(private readonly database: Database) {}

  async lanesOf({ name }: Fence): Promise<string[]> {
    const rows = await this.database.query<{ lane: string }>(
      'SELECT DISTINCT lane FROM held_message WHERE topic = $1',
      [name],
    );
    return rows.map(({ lane }) => lane);
  }

  async anyIn(topics: readonly string[]): Promise<boolean> {
    return (
      (
        await this.database.query('SELECT FROM held_message WHERE topic = ANY($1) LIMIT 1', [
          topics,
        ])
      ).length > 0
    );
  }

  /** All or nothing. Waits out an outage. */
  change(fence: Fence, removed: readonly Uuid[], added: readonly HeldMessage[]): Promise<void> {
    const columns = [
      ...(['id', 'position', 'dueAt', 'attempts', 'lane'] as const).map((field) =>
        added.map((held) => held[field]),
      ),
      added.map(({ message }) => ruleMessageCodec.encode(message)),
    ];
    return this.database.patiently(() =>
      this.database.transaction(async (transaction) => {
        await checkFence(transaction, fence);
        if (removed.length > 0)
          await transaction.query('DELETE FROM held_message WHERE id = ANY($1)', [removed]);
        if (added.length === 0) return;
        await transaction.query(
          `INSERT INTO held_message (topic, id, position, due_at, attempts, lane, record)
           SELECT $1, * FROM unnest($2::uuid[], $3::bigint[], $4::bigint[], $5::int[], $6::text[], $7::bytea[])
           ON CONFLICT DO NOTHING`,
          [fence.name, ...columns],
        );
      }),
    );
  }

  /** The first messages of each lane but those `taken`. A lane with nothing else is left out. Waits out an outage. */
  async read(
    { name }: Fence,
    requests: readonly LaneRequest[],
    taken: readonly Uuid[],
    nowUs: number,
  ): Promise<Map<string, LaneContents>> {
    const values = [
      name,
      requests.map(({ lane }) => lane),
      requests.map(({ limit }) => limit),
      nowUs,
      taken,
    ];
    const rows = await this.database.patiently(() =>
      this.database.query<Omit<HeldMessage, 'message'> & { record: Buffer | null }>(READ, values),
    );
    const lanes = new Map<string, LaneContents>();
    for (const { record, ...held } of rows) {
      const contents = lanes.get(held.lane) ?? { messages: [], nextAt: undefined };
      lanes.set(held.lane, contents);
      if (record === null) contents.nextAt = Math.ceil(held.position / 1000);
      else contents.messages.push({ ...held, message: ruleMessageCodec.decode(record) });
    }
    return lanes;
  }
}
