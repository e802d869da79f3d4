import { Injectable } from '@nestjs/common';
import { Database, type Fence, isDataFault, isFencedOut } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { GroupCommit, whenDone } from '@thornbill/runtime';

interface Key {
  readonly nodeId: Uuid;
  readonly entityId: Uuid;
}

interface Write extends Key {
  readonly fence: Fence;
  /** JSON text, or null to delete. */
  readonly state: string | null;
}

interface Read extends Key {
  state: unknown;
}

const BATCH_ROWS = 2000;

// The join drops the state of a node that was just deleted.
const WRITE = `
  WITH fenced AS (
    SELECT bool_and(check_epoch(name, epoch)) AS passed FROM unnest($4::text[], $5::bigint[]) AS claim (name, epoch)
  ), incoming AS (
    SELECT node, entity, state FROM unnest($1::uuid[], $2::uuid[], $3::json[]) AS row (node, entity, state)
    WHERE (SELECT passed FROM fenced)
  ), emptied AS (
    DELETE FROM rule_node_state USING incoming WHERE rule_node_id = node AND entity_id = entity AND incoming.state IS NULL
  )
  INSERT INTO rule_node_state
  SELECT node, entity, state FROM incoming JOIN rule_node ON id = node WHERE state IS NOT NULL ORDER BY 1, 2
  ON CONFLICT (rule_node_id, entity_id) DO UPDATE SET state = excluded.state`;

/** What a rule node remembers of each entity. Reads and writes are batched, and wait out an outage. */
@Injectable()
export class NodeStateTable {
  private readonly reads = new GroupCommit<Read>({
    maxWeight: BATCH_ROWS,
    write: (batch) => this.readAll(batch),
  });
  private readonly writes = new GroupCommit<Write>({
    maxWeight: BATCH_ROWS,
    isItemFault: (error) => isFencedOut(error) || isDataFault(error),
    write: (batch) => this.writeAll(batch),
  });

  constructor(private readonly database: Database) {}

  /** Undefined if there is none. */
  async load(nodeId: Uuid, entityId: Uuid): Promise<unknown> {
    const read: Read = { nodeId, entityId, state: undefined };
    await whenDone((done) => this.reads.add(read, done));
    return read.state;
  }

  /** Fails if the entity's partition has a newer owner. Undefined deletes. */
  save(fence: Fence, nodeId: Uuid, entityId: Uuid, state: unknown): Promise<void> {
    const write = {
      fence,
      nodeId,
      entityId,
      state: state === undefined ? null : JSON.stringify(state),
    };
    return whenDone((done) => this.writes.add(write, done));
  }

  async purge(entityId: Uuid): Promise<void> {
    await this.database.query('DELETE FROM rule_node_state WHERE entity_id = $1', [entityId]);
  }

  private async readAll(batch: Read[]): Promise<void> {
    const rows = await this.database.patiently(() =>
      this.database.query<{ place: number; state: unknown }>(
        `SELECT place, state FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS wanted (rule_node_id, entity_id, place)
         JOIN rule_node_state USING (rule_node_id, entity_id)`,
        [batch.map(({ nodeId }) => nodeId), batch.map(({ entityId }) => entityId)],
      ),
    );
    for (const { place, state } of rows) (batch[place - 1] as Read).state = state;
  }

  private async writeAll(batch: Write[]): Promise<void> {
    const rows = [
      ...new Map(batch.map((write) => [write.nodeId + write.entityId, write])).values(),
    ];
    const fences = [...new Set(batch.map(({ fence }) => fence))];
    const values = [
      ...(['nodeId', 'entityId', 'state'] as const).map((field) => rows.map((row) => row[field])),
      ...(['name', 'epoch'] as const).map((field) => fences.map((fence) => fence[field])),
    ];
    await this.database.patiently(() => this.database.query(WRITE, values));
  }
}
