import { Controller, Get, Post, Query } from '@nestjs/common';
import { Compactor, StoredClocks, TimeSeriesStore } from '@thornbill/telemetry';
import { z } from 'zod';
import { Allow, Returns } from '../rest/decorators.js';
import { queryFlag } from '../rest/schemas.js';

const sizes = z.object({
  headBytes: z.number().describe('Recent history, a row per message.'),
  chunkBytes: z.number().describe('Compacted history.'),
  latestBytes: z.number(),
});

const outcome = sizes.extend({
  complete: z.boolean().describe('False if a backup or a long query held up the end.'),
});

const compactQuery = z.object({
  trustClock: queryFlag
    .default(false)
    .describe('Confirms that the system clock is right, so that expiry catches up with it.'),
});

/** The disk space of time series, with their indexes. */
@Controller('api/storage')
export class StorageController {
  constructor(
    private readonly compactor: Compactor,
    private readonly store: TimeSeriesStore,
    private readonly clocks: StoredClocks,
  ) {}

  @Get()
  @Allow('SYS_ADMIN')
  @Returns(sizes)
  get(): Promise<z.input<typeof sizes>> {
    return this.compactor.sizes();
  }

  /** Does now what the background jobs do in their own time. */
  @Post('compact')
  @Allow('SYS_ADMIN')
  @Returns(outcome)
  async compact(
    @Query({ schema: compactQuery }) { trustClock }: z.output<typeof compactQuery>,
  ): Promise<z.input<typeof outcome>> {
    if (trustClock) await this.clocks.trustSystemClock();
    const complete = await this.compactor.compactAll();
    await this.store.removeExpired();
    return { ...(await this.compactor.sizes()), complete };
  }
}
