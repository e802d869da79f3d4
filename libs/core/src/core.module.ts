import { Module } from '@nestjs/common';
import { ActorsModule } from '@thornbill/actors';
import { WebFilesModule } from '@thornbill/web-files';
import type { CoreFeature } from './core-feature.js';
import * as exported from './features.js';

const features: readonly CoreFeature[] = Object.values(exported);

@Module({
  imports: [ActorsModule, WebFilesModule],
  controllers: features.flatMap(({ controllers = [] }) => controllers),
  providers: features.flatMap(({ services = [], jobs = [] }) => [...services, ...jobs]),
})
export class CoreModule {}
