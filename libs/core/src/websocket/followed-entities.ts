import type { Scope } from '@thornbill/entities';
import type { LiveUpdate } from '@thornbill/messages';
import type { EntityId, Uuid } from '@thornbill/model';
import { Mutex } from '@thornbill/runtime';
import type { Sight } from '@thornbill/telemetry';
import type { SocketServices } from './socket-services.js';

/** The entities whose updates a subscriber may still get, and how much of each. */
export class FollowedEntities {
  private readonly entities: Map<Uuid, EntityId>;
  /** A customer's. It gets nothing of an entity before the first `check`. */
  private readonly sights: Map<Uuid, Sight> | undefined;
  /** So that an older answer never replaces a newer one. */
  private readonly checks = new Mutex();

  constructor(
    entities: readonly EntityId[],
    private readonly scope: Scope,
    private readonly services: SocketServices,
  ) {
    this.entities = new Map(entities.map((entity) => [entity.id, entity]));
    if (scope.kind === 'customer') this.sights = new Map();
  }

  get ids(): Uuid[] {
    return [...this.entities.keys()];
  }

  has(id: Uuid): boolean {
    return this.entities.has(id);
  }

  /** What the subscriber may see of the update, if anything. */
  seenOf(update: LiveUpdate): LiveUpdate | undefined {
    if (!this.has(update.entityId)) return undefined;
    return this.sights ? this.sights.get(update.entityId)?.ofUpdate(update) : update;
  }

  /** Takes up the subscriber's present rights. False if it has lost one of these entities. */
  check(ids: readonly Uuid[]): Promise<boolean> {
    const { scope, services, sights } = this;
    return this.checks.run(async () => {
      const entities = ids.flatMap((id) => this.entities.get(id) ?? []);
      const readable = await services.directory.readable(scope, entities);
      const lost = entities.filter(({ id }) => !readable.has(id) && this.entities.delete(id));
      if (sights) {
        const sightOf = await services.series.sights(await services.viewers.of(scope), ids);
        for (const id of ids) sights.set(id, sightOf(id));
      }
      return lost.length === 0;
    });
  }
}
