import { eventually } from '@thornbill/runtime/testing/waiting';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownDeployment, tenantOf } from '../harness/own-deployment.js';
import { crashSuite } from './crash-suite.js';

crashSuite('embedded');

// A kill leaves the system's cache intact, so it cannot show that a commit reaches the disk.
test('the embedded database syncs its log before each acknowledgement', async () => {
  const deployment = await ownDeployment('embedded');
  const inData = (...names) => join(deployment.environment.THORNBILL_DATA_DIR, ...names);
  writeFileSync(
    inData('spy.cjs'),
    `const fs = require('fs'), { fsyncSync } = fs;
     fs.fsyncSync = (fd) => { fsyncSync(fd); fs.appendFileSync(__dirname + '/synced', fs.fstatSync(fd).ino + '\\n'); };`,
  );
  const logSyncs = () => {
    const segments = readdirSync(inData('postgres/pg_wal')).filter((name) =>
      /^[0-9A-F]{24}$/.test(name),
    );
    const inodes = segments.map((name) => String(statSync(inData('postgres/pg_wal', name)).ino));
    return readFileSync(inData('synced'), 'utf8')
      .split('\n')
      .filter((inode) => inodes.includes(inode)).length;
  };
  try {
    await deployment.launch('thornbill', { NODE_OPTIONS: `--require "${inData('spy.cjs')}"` })
      .ready;
    const tenant = await tenantOf(deployment);
    const { id, token } = await tenant.newDevice();
    for (let n = 0; n < 10; n++) {
      const before = logSyncs();
      const reply = await fetch(`${deployment.endpoints.httpUrl}/api/v1/${token}/telemetry`, {
        method: 'POST',
        body: `{n:${n}}`,
      });
      expect([reply.status, logSyncs() > before]).toEqual([200, true]);
      await eventually(async () => expect(await tenant.latest(id)).toEqual({ n }));
    }
  } finally {
    await deployment.destroy();
  }
}, 90_000);
