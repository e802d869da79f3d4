import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { authorOf, EntityReader, requireSystem, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { TelemetryWriter } from '@thornbill/telemetry';
import { type QueueStats, queueStatsKind } from './queue-stats.js';

const TTL_SECONDS = 7 * 86_400;

// The join leaves out tenants that are gone. The second half cannot see what the first inserts.
const ENSURE = `
  WITH made AS (
    INSERT INTO queue_stats (created_time, tenant_id, queue_name, service_id)
    SELECT $1, id, $3, $4 FROM tenant WHERE id = ANY($2) ON CONFLICT DO NOTHING RETURNING id, tenant_id
  )
  SELECT id AS "entityId", tenant_id AS "tenantId" FROM made
  UNION ALL
  SELECT id, tenant_id FROM queue_stats WHERE tenant_id = ANY($2) AND queue_name = $3 AND service_id = $4`;

@Injectable()
export class QueueStatsService extends EntityReader<QueueStats> {
  constructor(
    private readonly database: Database,
    private readonly writer: TelemetryWriter,
  ) {
    super(queueStatsKind, database);
  }

  /** Stores each tenant's counts as points of this moment. */
  async record(
    scope: Scope,
    { queueName, serviceId }: Pick<QueueStats, 'queueName' | 'serviceId'>,
    counts: ReadonlyMap<Uuid, Readonly<Record<string, number>>>,
  ): Promise<void> {
    requireSystem(scope);
    const ts = Date.now();
    const owners = await this.database.query<{ entityId: Uuid; tenantId: Uuid }>(ENSURE, [
      ts,
      [...counts.keys()],
      queueName,
      serviceId,
    ]);
    const fields = {
      entityType: 'QUEUE_STATS' as const,
      author: authorOf(scope),
      ts,
      receivedUs: nextReceiveTimeUs(),
      ttlSeconds: TTL_SECONDS,
      isUncounted: true,
    };
    await Promise.all(
      owners.map((owner) => {
        const points = Object.entries(counts.get(owner.tenantId) ?? {});
        const values = new Map(points.map(([key, count]) => [key, BigInt(count)]));
        return whenDone((done) => this.writer.saveSeries({ ...owner, ...fields, values }, done));
      }),
    );
  }
}
