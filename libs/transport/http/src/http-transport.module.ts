import { Module } from '@nestjs/common';
import { TransportModule } from '@thornbill/transport-common';
import { DeviceRoutes } from './device-routes.js';
import { LongPolls } from './long-polls.js';

@Module({ imports: [TransportModule], providers: [DeviceRoutes, LongPolls] })
export class HttpTransportModule {}
