import { Global, Module } from '@nestjs/common';
import { Settings } from '@thornbill/runtime';
import { Cache } from './cache.js';

function createCache(settings: Settings): Cache {
  return new Cache(settings.THORNBILL_CACHE_MAX_ENTRIES);
}

@Global()
@Module({
  providers: [{ provide: Cache, useFactory: createCache, inject: [Settings] }],
  exports: [Cache],
})
export class CacheModule {}
