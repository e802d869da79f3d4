import { Global, Module } from '@nestjs/common';
import { Lifecycle, Logger, Settings } from '@thornbill/runtime';
import { Cache } from './cache.js';

async function createCache(
  settings: Settings,
  logger: Logger,
  lifecycle: Lifecycle,
): Promise<Cache> {
  if (settings.CACHE_TYPE !== 'redis') return new Cache(settings.THORNBILL_CACHE_MAX_ENTRIES);
  const { RedisCache } = await import('./redis-cache.js');
  const shared = new RedisCache(settings, logger);
  lifecycle.add('connections', { stop: () => shared.close() });
  return new Cache(settings.THORNBILL_CACHE_MAX_ENTRIES, shared);
}

@Global()
@Module({
  providers: [{ provide: Cache, useFactory: createCache, inject: [Settings, Logger, Lifecycle] }],
  exports: [Cache],
})
export class CacheModule {}
