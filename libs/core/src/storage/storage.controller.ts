import { Controller, Get, Post } from '@nestjs/common';
import { Compactor, TimeSeriesStore } from '@thornbill/telemetry';
import { z } from 'zod';
import { Allow, Returns } from '../rest/decorators.js';

const sizes = z.object({
  headBytes: z.number().describe('Recent history, a row per message.'),
  chunkBytes: z.number().describe('Compacted history.'),
  latestBytes: z.number(),
});

const outcome = sizes.extend({
  complete: z.boolean().describe('False if a backup or a long query held up the end.'),
});

/** The disk space of time series, with their indexes. */
@Controller('api/storage')
export class StorageController {
  constructor(
    private readonly compactor: Compactor,
    private readonly store: TimeSeriesStore,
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
  async compact(): Promise<z.input<typeof outcome>> {
    const complete = await this.compactor.compactAll();
    await this.store.removeExpired();
    return { ...(await this.compactor.sizes()), complete };
  }
}
