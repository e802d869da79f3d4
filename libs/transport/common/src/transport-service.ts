import { Injectable } from '@nestjs/common';
import { Admission } from './admission.js';
import { Authenticator } from './authenticator.js';
import { Refusals } from './refusals.js';
import { Sessions } from './sessions.js';
import { Uploads } from './uploads.js';

/** All of the device API that is not wire format. A protocol turns bytes into calls on it. */
@Injectable()
export class TransportService {
  constructor(
    readonly authenticator: Authenticator,
    readonly sessions: Sessions,
    readonly admission: Admission,
    readonly uploads: Uploads,
    readonly refusals: Refusals,
  ) {}
}
