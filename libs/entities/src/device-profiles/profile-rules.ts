import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import { Database, type Transaction } from '@thornbill/database';
import { BadFieldsError, type Uuid } from '@thornbill/model';
import { BatchLoader } from '@thornbill/runtime';
import { z } from 'zod';
import { Changes } from '../common/changes.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { originatorCacheKey, profileRulesCacheKey } from '../rule-messages/cache-keys.js';
import { newProfileAlarm, profileAlarm, type ProfileAlarm } from './alarm-rules.js';
import { deviceProfileKind } from './device-profile.js';
import { type ThingModel, thingModel } from './thing-model.js';

/** What a device profile asks of the rule engine. */
export interface Rules {
  readonly tenantId: Uuid;
  /** Changes with each edit of the profile. */
  readonly edition: string;
  readonly alarms: readonly ProfileAlarm[];
  readonly model: ThingModel | undefined;
}

interface ProfileRef {
  readonly id: Uuid;
}

const checked = z.object({
  alarms: z.array(newProfileAlarm).nullish(),
  thingModel: thingModel.nullish(),
});

export function checkRules(profileData: Document): void {
  const [issue] = checked.safeParse(profileData).error?.issues ?? [];
  if (!issue) return;
  const path = ['profileData', ...(issue.path as (string | number)[])];
  throw new BadFieldsError([{ path, message: issue.message }]);
}

/** The rules of each device's profile, cached. A fleet's first messages share their queries. */
@Injectable()
export class ProfileRules {
  private readonly profiles = new BatchLoader<Uuid, ProfileRef | null>({
    maxWeight: 2000,
    load: (deviceIds) => this.readProfiles(deviceIds),
  });

  private recent: { readonly profileId: Uuid; readonly key: string } | undefined;

  constructor(
    private readonly cache: Cache,
    private readonly database: Database,
    private readonly changes: Changes,
  ) {}

  /** Undefined if only `load` can tell. */
  peek(scope: Scope, deviceId: Uuid): Rules | undefined {
    const profile = this.stampOf(deviceId) as ProfileRef | undefined;
    const rules = profile && (this.cache.peek(this.keyOf(profile.id)) as Rules | undefined);
    return rules?.tenantId === tenantIdOf(scope) ? rules : undefined;
  }

  /** Another object after each change of the device. */
  stampOf(deviceId: Uuid): object | undefined {
    return this.cache.peek(originatorCacheKey(deviceId));
  }

  /** Gives the device a new stamp in every process, on behalf of a rule node. */
  renewStamp(
    transaction: Transaction,
    { tenantId, nodeId }: { tenantId: Uuid; nodeId: Uuid },
    deviceId: Uuid,
  ): void {
    this.changes.announce(transaction, {
      tenantId,
      entityId: { entityType: 'RULE_NODE', id: nodeId },
      deleted: false,
      staleCacheKeys: [originatorCacheKey(deviceId)],
    });
  }

  /** Null if the scope has no such device. Waits out an outage. */
  async load(scope: Scope, deviceId: Uuid): Promise<Rules | null> {
    const profile = await this.cache.get(originatorCacheKey(deviceId), () =>
      this.profiles.load(deviceId),
    );
    const rules =
      profile &&
      (await this.cache.get(profileRulesCacheKey(profile.id), () => this.readRules(profile.id)));
    return rules?.tenantId === tenantIdOf(scope) ? rules : null;
  }

  /** Messages come in runs of one profile, and a new string would have to be hashed for each. */
  private keyOf(profileId: Uuid): string {
    if (this.recent?.profileId !== profileId)
      this.recent = { profileId, key: profileRulesCacheKey(profileId) };
    return this.recent.key;
  }

  private async readRules(id: Uuid): Promise<Rules | null> {
    const { database } = this;
    const profile = await database.retryDuringOutage(() =>
      database.manager.findOneBy(deviceProfileKind.table, { id }),
    );
    if (profile === null) return null;
    const { alarms, thingModel: model } = profile.profileData;
    return {
      tenantId: profile.tenantId,
      edition: `${id} ${profile.version}`,
      // A stored rule that cannot be read must not stop the profile's telemetry.
      alarms: ((alarms ?? []) as unknown[]).flatMap(
        (alarm) => profileAlarm.safeParse(alarm).data ?? [],
      ),
      model: thingModel.safeParse(model).data,
    };
  }

  private async readProfiles(deviceIds: Uuid[]): Promise<(ProfileRef | null)[]> {
    const rows = await this.database.retryDuringOutage(() =>
      this.database.query<{ place: number; id: Uuid }>(
        `SELECT place, device_profile_id AS id
         FROM unnest($1::uuid[]) WITH ORDINALITY AS wanted (id, place) JOIN device USING (id)`,
        [deviceIds],
      ),
    );
    const byPlace = new Map(rows.map(({ place, id }) => [place, { id }]));
    return deviceIds.map((_, index) => byPlace.get(index + 1) ?? null);
  }
}
