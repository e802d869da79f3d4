import { Module } from '@nestjs/common';
import { Logger, Metrics } from '@thornbill/runtime';
import { ActorSystem } from './actor-system.js';

@Module({
  providers: [
    {
      provide: ActorSystem,
      useFactory: (logger: Logger, metrics: Metrics) => new ActorSystem(logger, metrics),
      inject: [Logger, Metrics],
    },
  ],
  exports: [ActorSystem],
})
export class ActorsModule {}
