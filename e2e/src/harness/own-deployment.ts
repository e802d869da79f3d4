import { RestClient } from '@thornbill/bench/client';
import { newDataDir } from '@thornbill/database/testing/data-dir';
import { Deployment, type Shape } from '@thornbill/tools';
import { TenantAdmin } from './tenant.js';

/** For a test that starts, kills or breaks things. No process runs yet. */
export async function ownDeployment(shape: Shape, overrides = {}) {
  const folder = shape === 'embedded' ? { THORNBILL_DATA_DIR: await newDataDir() } : {};
  return Deployment.create(shape, { ...folder, ...overrides });
}

export function sysadminOf({ endpoints }: Deployment) {
  return RestClient.login(endpoints.restUrl, 'sysadmin@thornbill.local', endpoints.password);
}

export async function tenantOf(deployment: Deployment, fields = {}) {
  return TenantAdmin.create(await sysadminOf(deployment), fields);
}

/** The sum of the samples whose name and labels start with `prefix`. */
export async function metric(service, prefix: string) {
  const text = await (await fetch(`${service.url('metrics')}/metrics`)).text();
  const lines = text.split('\n').filter((line) => line.startsWith(prefix));
  if (lines.length === 0) throw new Error(`There is no metric ${prefix}`);
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** Starts a process that must refuse to run, and gives what it printed. */
export async function refusal(deployment: Deployment, app, overrides = {}) {
  const service = deployment.launch(app, overrides);
  expect(
    await Promise.race([
      service.exited,
      service.ready.then(
        () => 'started',
        () => service.exited,
      ),
    ]),
  ).toBe(1);
  expect(service.output).not.toMatch(/^\s+at /m);
  return service.output;
}

/** The status of a process's readiness probe, and the reason that it gives. */
export async function readiness(service) {
  const reply = await fetch(`${service.url('http')}/health/ready`);
  return [reply.status, (await reply.json()).reason];
}
