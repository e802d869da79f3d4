import { Injectable } from '@nestjs/common';
import { MS_IN } from '@thornbill/conditions';
import { Database } from '@thornbill/database';
import { expiryTime, Jobs } from '@thornbill/runtime';
import { deleteInSlices } from '../common/delete-in-slices.js';

/** A login's first step is good for a day at most, and only while its session is unknown. */
const GRACE_MS = MS_IN.DAYS;

@Injectable()
export class SessionExpiry {
  constructor(database: Database, jobs: Jobs) {
    jobs.add({
      name: 'session expiry',
      periodMs: MS_IN.HOURS,
      scope: 'cluster',
      async run(signal) {
        for (const table of ['login_session', 'revoked_session'])
          await deleteInSlices(
            database,
            table,
            'expiry_time < $1',
            [expiryTime() - GRACE_MS],
            signal,
          );
      },
    });
  }
}
