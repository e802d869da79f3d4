import { Injectable } from '@nestjs/common';
import { Database, isDataFault } from '@thornbill/database';
import type { SeriesSaved } from '@thornbill/messages';
import type { Uuid, Values } from '@thornbill/model';
import {
  GroupCommit,
  Lifecycle,
  Logger,
  Mutex,
  nextReceiveTimeUs,
  whenDone,
} from '@thornbill/runtime';
import {
  BATCH_WEIGHT,
  type Point,
  type SeriesChange,
  showsKey,
  showsTime,
  TelemetryWriter,
  TimeSeriesStore,
  weightOf,
  wholeView,
} from '@thornbill/telemetry';
import { isDeepStrictEqual } from 'node:util';
import { systemScope } from '../common/scope.js';
import { viewAsTarget, windowOf } from './entity-view.js';
import { newestPoints } from './newest-points.js';
import { ViewWatch } from './view-watch.js';
import { VIEW_OUTLINES, type ViewOutline } from './view-windows.js';

const COPYING = systemScope('entity views');

// The lock makes a save of a view wait, so that no copy by its old definition lands after that.
const LOCK_VIEWS = `${VIEW_OUTLINES} WHERE id = ANY($1) ORDER BY id FOR SHARE`;

/** A reading for one view, so that a batch weighs at least what it writes. */
interface Copy {
  readonly tenantId: Uuid;
  readonly sourceId: Uuid;
  readonly viewId: Uuid;
  readonly ts: number;
  /** That of the source's write, so that a replay or a late copy ranks as it did there. */
  readonly receivedUs: number;
  readonly values: Values;
}

/** Keeps the latest values of entity views up with their sources. */
@Injectable()
export class LatestCopier {
  private readonly copies = new GroupCommit<Copy>({
    maxWeight: BATCH_WEIGHT,
    weigh: ({ values }) => weightOf(values.values()),
    isItemFault: isDataFault,
    write: (batch) => this.write(batch),
  });
  private readonly background = new Mutex();
  private isStopping = false;

  constructor(
    private readonly database: Database,
    private readonly series: TimeSeriesStore,
    private readonly writer: TelemetryWriter,
    private readonly watch: ViewWatch,
    private readonly logger: Logger,
    lifecycle: Lifecycle,
  ) {
    watch.readings.listen((change) => this.follow(change));
    watch.saves.listen(({ tenantId, entityId }) => this.catchUp(tenantId, entityId.id));
    watch.onNews((tenantId, viewId) => this.catchUpSoon(tenantId, viewId));
    lifecycle.add('services', { stop: () => this.stop() });
  }

  private async follow(change: SeriesSaved): Promise<void> {
    const { tenantId, entityId, ts, receivedUs, isUnstored, oversizeKeys = [] } = change;
    const values = new Map(isUnstored ? [] : change.values);
    // Of these, only the store knows the value, or whether it became the latest.
    const unsure = isUnstored ? [...change.values.keys(), ...oversizeKeys] : oversizeKeys;
    if (unsure.length > 0) {
      const source = wholeView({ tenantId, entityId: entityId.id });
      for (const [key, point] of await this.series.latest(source, unsure))
        if (point.ts === ts) values.set(key, point.value);
    }
    if (values.size === 0) return;
    const reading = { tenantId, sourceId: entityId.id, ts, receivedUs, values };
    const viewIds = await this.watch.viewsOf(tenantId, entityId.id);
    await Promise.all(viewIds.map((viewId) => this.copy({ ...reading, viewId })));
  }

  /** Copies what was stored while the view was being saved, or before a process had heard of it. */
  private async catchUp(tenantId: Uuid, viewId: Uuid): Promise<void> {
    const receivedUs = nextReceiveTimeUs();
    const own = wholeView({ tenantId, entityId: viewId });
    const window = (await this.series.windows.of([own])).get(viewId);
    if (window === undefined) return;
    const newest = await newestPoints(this.series, tenantId, window);
    const held = await this.series.latest(own);
    const copyOf = ([key, { ts, value }]: [string, Point]): Promise<void> => {
      const values = new Map([[key, value]]);
      return this.copy({ tenantId, sourceId: window.sourceId, viewId, ts, receivedUs, values });
    };
    const missing = [...newest].filter(([key, point]) => !isDeepStrictEqual(held.get(key), point));
    await Promise.all(missing.map(copyOf));
  }

  /** What a stop cuts off is news again at the next start. */
  private catchUpSoon(tenantId: Uuid, viewId: Uuid): void {
    const work = async (): Promise<void> => {
      if (!this.isStopping) await this.database.retrying(() => this.catchUp(tenantId, viewId));
    };
    this.background
      .run(work)
      .catch((err: unknown) => this.logger.warn({ err, viewId }, 'A view could not catch up'));
  }

  private stop(): Promise<void> {
    this.isStopping = true;
    return this.background.run(() => this.copies.idle());
  }

  private copy(copy: Copy): Promise<void> {
    return whenDone((done) => this.copies.add(copy, done));
  }

  private async write(batch: readonly Copy[]): Promise<void> {
    const viewIds = [...new Set(batch.map(({ viewId }) => viewId))];
    const tell = await this.database.retrying(() =>
      this.database.transaction(async (transaction) => {
        const views = await transaction.query<ViewOutline>(LOCK_VIEWS, [viewIds]);
        const byId = new Map(views.map((view) => [view.id, view]));
        const changes = batch.flatMap((copy) => changeFor(byId.get(copy.viewId), copy) ?? []);
        return this.writer.copySeriesIn(transaction, changes);
      }),
    );
    await tell();
  }
}

/** By the view as it is now, which may be gone or have another source. */
function changeFor(view: ViewOutline | undefined, copy: Copy): SeriesChange | undefined {
  const { tenantId, sourceId, ts, receivedUs } = copy;
  if (view?.tenantId !== tenantId || view.entityId !== sourceId) return undefined;
  const window = windowOf(view);
  if (!showsTime(window, ts)) return undefined;
  const values = new Map([...copy.values].filter(([key]) => showsKey(window, key)));
  return values.size > 0 ? { ...viewAsTarget(view, COPYING), ts, receivedUs, values } : undefined;
}
