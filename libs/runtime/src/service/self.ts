import type { Role, ServiceInfo, Uuid } from '@thornbill/model';

/** This process, as the cluster knows it. */
export abstract class Self implements ServiceInfo {
  abstract readonly serviceId: string;
  abstract readonly roles: readonly Role[];
  abstract readonly transports: readonly string[];
  abstract readonly tenantId?: Uuid | undefined;
}
