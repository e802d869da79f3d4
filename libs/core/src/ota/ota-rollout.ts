import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { authorOf, type OtaPackage, OtaPackageService, systemScope } from '@thornbill/entities';
import type { OtaType } from '@thornbill/messages';
import type { Uuid, Value } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { Jobs, nextReceiveTimeUs, RateLimits, Settings, whenDone } from '@thornbill/runtime';
import { AttributeStore, TelemetryWriter, TimeSeriesStore, wholeView } from '@thornbill/telemetry';

const PERIOD_MS = 250;
const BATCH = 1000;
const ROLLOUT = systemScope('OTA rollout');
const ATTRIBUTES = [
  'title',
  'version',
  'tag',
  'size',
  'checksum',
  'checksum_algorithm',
  'url',
] as const;

const UNDER_WAY = new Set<Value>([
  'QUEUED',
  'INITIATED',
  'DOWNLOADING',
  'DOWNLOADED',
  'VERIFIED',
  'UPDATING',
]);

interface Update {
  readonly tenantId: Uuid;
  readonly entityId: Uuid;
  readonly type: OtaType;
  readonly revision: number;
  readonly isAnnounced: boolean;
  readonly packageId: Uuid | null;
}

const NEXT_UPDATES = `
  SELECT * FROM (
    SELECT device.tenant_id AS "tenantId", device.id AS "entityId", ota_update.type, revision, is_announced AS "isAnnounced",
      CASE ota_update.type WHEN 'FIRMWARE' THEN coalesce(device.firmware_id, profile.firmware_id)
                           ELSE coalesce(device.software_id, profile.software_id) END AS "packageId",
      row_number() OVER (PARTITION BY device.tenant_id, is_announced ORDER BY revision) AS place
    FROM ota_update JOIN device ON device.id = device_id JOIN device_profile profile ON profile.id = device_profile_id
  ) waiting ORDER BY "isAnnounced", place LIMIT ${BATCH}`;

/** Tells devices of their new packages, at a pace for each tenant that spares the network. */
@Injectable()
export class OtaRollout {
  private readonly paces = new RateLimits();
  /** When to look at the table next. */
  private lookAt = 0;

  constructor(
    private readonly database: Database,
    private readonly packages: OtaPackageService,
    private readonly attributes: AttributeStore,
    private readonly series: TimeSeriesStore,
    private readonly writer: TelemetryWriter,
    private readonly settings: Settings,
    bus: ServiceBus,
    jobs: Jobs,
  ) {
    bus.on('entityChanged', ({ entityId: { entityType } }) => {
      if (entityType === 'DEVICE' || entityType === 'DEVICE_PROFILE') this.lookAt = 0;
    });
    jobs.add({
      name: 'OTA rollout',
      periodMs: PERIOD_MS,
      scope: 'cluster',
      onAcquired: () => (this.lookAt = 0),
      run: async () => {
        if (Date.now() >= this.lookAt) await this.advance();
      },
    });
  }

  private async advance(): Promise<void> {
    const { TB_QUEUE_CORE_OTA_PACK_SIZE: size, TB_QUEUE_CORE_OTA_PACK_INTERVAL_MS: intervalMs } =
      this.settings;
    const pace = `${size}:${Math.ceil(intervalMs / 1000)}`;
    // Set first, so that a change which comes meanwhile, or a failure, has it look again.
    const soon = (this.lookAt = Date.now() + Math.min(intervalMs, 5000));
    const updates = await this.database.query<Update>(NEXT_UPDATES);
    if (updates.length === 0) {
      if (this.lookAt === soon) this.lookAt = Infinity;
      return;
    }
    const packages = await this.packages.byIds(
      ROLLOUT,
      updates.flatMap(({ packageId }) => packageId ?? []),
    );
    const [announced, finished]: [number[], number[]] = [[], []];
    await Promise.all(
      updates.map(async (update) => {
        const target = packages.find(
          ({ id, tenantId }) => id === update.packageId && tenantId === update.tenantId,
        );
        if (target !== undefined && !update.isAnnounced) await this.announce(update, target);
        const isItsTurn = target === undefined || this.paces.tryTake(update.tenantId, pace);
        if (isItsTurn) await this.tell(update, target);
        if (isItsTurn || !update.isAnnounced)
          (isItsTurn ? finished : announced).push(update.revision);
      }),
    );
    // By revision: a device whose package has changed again meanwhile stays in line.
    await this.database.query(
      'UPDATE ota_update SET is_announced = true WHERE revision = ANY($1)',
      [announced],
    );
    await this.database.query('DELETE FROM ota_update WHERE revision = ANY($1)', [finished]);
    if (announced.length + finished.length === BATCH) this.lookAt = 0;
  }

  private announce(update: Update, { title, versionLabel, tag }: OtaPackage): Promise<void> {
    const prefix = prefixOf(update);
    const targets = Object.entries({ title, version: versionLabel, tag, ts: BigInt(Date.now()) });
    const values = targets.flatMap(([key, value]): [string, Value][] =>
      value === null ? [] : [[`target_${prefix}_${key}`, value]],
    );
    return this.saveSeries(update, [...values, [`${prefix}_state`, 'QUEUED']], 0);
  }

  private async tell(update: Update, target: OtaPackage | undefined): Promise<void> {
    const { tenantId, entityId } = update;
    const prefix = prefixOf(update);
    if (target === undefined) await this.cancel(update);
    else await this.saveSeries(update, [[`${prefix}_state`, 'INITIATED']], 1);
    const fields = target && {
      ...target,
      version: target.versionLabel,
      size: target.dataSize === null ? null : BigInt(target.dataSize),
      checksum_algorithm: target.checksumAlgorithm,
    };
    const owner = { tenantId, entityId, entityType: 'DEVICE' } as const;
    // Of what this package lacks, only what an earlier one left is deleted, and so pushed.
    const held = await this.attributes.find(
      wholeView(owner),
      ['SHARED_SCOPE'],
      ATTRIBUTES.map((key) => `${prefix}_${key}`),
    );
    const entries = ATTRIBUTES.map((key) => [`${prefix}_${key}`, fields?.[key] ?? null] as const);
    const values = new Map(
      entries.filter(([key, value]) => value !== null || held.some((each) => each.key === key)),
    );
    if (values.size === 0) return;
    await whenDone((done) =>
      this.writer.saveAttributes(
        {
          ...owner,
          author: authorOf(ROLLOUT),
          scope: 'SHARED_SCOPE',
          values,
          notifyDevice: true,
          receivedUs: nextReceiveTimeUs(),
        },
        done,
      ),
    );
  }

  /** Ends an update that is still under way. */
  private async cancel(update: Update): Promise<void> {
    const key = `${prefixOf(update)}_state`;
    const state = (await this.series.latest(wholeView(update), [key])).get(key);
    if (state !== undefined && UNDER_WAY.has(state.value))
      await this.saveSeries(update, [[key, 'CANCELLED']], 2);
  }

  /** `laterMs` keeps a state from overwriting the one just before it. */
  private saveSeries(
    { tenantId, entityId }: Update,
    values: [string, Value][],
    laterMs: number,
  ): Promise<void> {
    const write = {
      tenantId,
      entityId,
      entityType: 'DEVICE',
      author: authorOf(ROLLOUT),
      ts: Date.now() + laterMs,
      receivedUs: nextReceiveTimeUs(),
      values: new Map(values),
    } as const;
    return whenDone((done) => this.writer.saveSeries(write, done));
  }
}

function prefixOf({ type }: Update): string {
  return type === 'FIRMWARE' ? 'fw' : 'sw';
}
