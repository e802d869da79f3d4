import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { platform } from '../harness/index.js';

const run = promisify(execFile);

test("a tenant's day runs through the unmodified tb-rest-client", async () => {
  const python = (await run('tools/python-clients.sh')).stdout.trim();
  const script = fileURLToPath(new URL('tenant-day.py', import.meta.url));
  const { stdout } = await run(python, [script, platform.restUrl, platform.password], {
    timeout: 100_000,
  });
  expect(stdout).toContain('The day is done');
}, 400_000);
