import { Module } from '@nestjs/common';
import { Admission } from './admission.js';
import { Authenticator } from './authenticator.js';
import { Refusals } from './refusals.js';
import { Sessions } from './sessions.js';
import { TransportApi } from './transport-api.js';
import { TransportService } from './transport-service.js';
import { Uploads } from './uploads.js';

@Module({
  providers: [
    Admission,
    Authenticator,
    Refusals,
    Sessions,
    TransportApi,
    TransportService,
    Uploads,
  ],
  exports: [TransportService],
})
export class TransportModule {}
