import { RestClient } from '@thornbill/bench/client';
import { randomUUID } from 'node:crypto';
import { newUser } from './users.js';

export const unique = (prefix: string) => `${prefix}-${randomUUID().slice(0, 13)}`;

/** A tenant's administrator, with the calls that most tests need. */
export class TenantAdmin extends RestClient {
  constructor(
    url: string,
    token: string,
    readonly tenantId: string,
    readonly email: string,
    readonly password: string,
  ) {
    super(url, token);
  }

  /** Makes a tenant and its administrator, and logs in. */
  static async create(sysadmin: RestClient, fields = {}) {
    const tenant = await sysadmin.post('/api/tenant', { title: unique('tenant'), ...fields });
    const { token, email, password } = await newUser(sysadmin, { tenantId: tenant.id });
    return new TenantAdmin(sysadmin.url, token, tenant.id.id, email, password);
  }

  /** The same login at another tb-core. */
  at(url: string) {
    return new TenantAdmin(url, this.token, this.tenantId, this.email, this.password);
  }

  async newDevice(fields = {}) {
    const token = unique('token');
    const entity = await this.post(`/api/device?accessToken=${token}`, {
      name: unique('device'),
      ...fields,
    });
    return { id: entity.id.id as string, name: entity.name as string, token, entity };
  }

  /** `{key: value}`, typed. Numbers have been through `JSON.parse`: use `request` for their exact text. */
  async latest(deviceId: string) {
    const series = await this.get(
      `${telemetryPath(deviceId)}/values/timeseries?useStrictDataTypes=true`,
    );
    return Object.fromEntries(Object.entries(series).map(([key, [point]]) => [key, point.value]));
  }

  /** Every `{ts, value}` of a key, oldest first. */
  async history(deviceId: string, key: string) {
    const query = `key=${encodeURIComponent(key)}&startTs=0&endTs=${Date.now() + 86_400_000}&limit=1000000&orderBy=ASC`;
    return (
      (
        await this.get(
          `${telemetryPath(deviceId)}/values/timeseries?useStrictDataTypes=true&${query}`,
        )
      )[key] ?? []
    );
  }

  async attributes(deviceId: string, scope = 'CLIENT_SCOPE') {
    const attributes = await this.get(`${telemetryPath(deviceId)}/values/attributes/${scope}`);
    return Object.fromEntries(attributes.map(({ key, value }) => [key, value]));
  }
}

export const telemetryPath = (deviceId: string) => `/api/plugins/telemetry/DEVICE/${deviceId}`;
