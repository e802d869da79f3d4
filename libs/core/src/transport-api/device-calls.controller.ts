import { Controller, UseFilters } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import {
  Claims,
  GatewayChildren,
  OtaPackageService,
  Provisioning,
  tenantScope,
} from '@thornbill/entities';
import {
  announceClaim,
  type AssignedPackage,
  assignedPackage,
  type AttributeEntry,
  type AttributeQuery,
  type ChildAnswer,
  type ChildQuery,
  type Claim,
  connectChild,
  type DeviceAttributes,
  type PackageQuery,
  packagePiece,
  type PieceQuery,
  provisionByChain,
  provisionDevice,
  type ProvisionRequest,
  type ProvisionResponse,
  readAttributes,
} from '@thornbill/messages';
import { valueToJson } from '@thornbill/model';
import { AttributeStore, wholeView } from '@thornbill/telemetry';
import { LookupFailureFilter } from './transport-api.controller.js';

export const DEVICE_CALLS = [
  readAttributes,
  connectChild,
  announceClaim,
  provisionDevice,
  provisionByChain,
  assignedPackage,
  packagePiece,
];

/** What transports ask on behalf of a device. Any tb-core answers, and no actor is needed. */
@Controller()
@UseFilters(LookupFailureFilter)
export class DeviceCallsController {
  constructor(
    private readonly attributes: AttributeStore,
    private readonly children: GatewayChildren,
    private readonly claims: Claims,
    private readonly provisioning: Provisioning,
    private readonly packages: OtaPackageService,
  ) {}

  @MessagePattern(readAttributes.pattern)
  async read({
    tenantId,
    deviceId: entityId,
    clientKeys,
    sharedKeys,
    isAllShared,
  }: AttributeQuery): Promise<DeviceAttributes> {
    const keys = [...clientKeys, ...sharedKeys];
    const scopes = isAllShared
      ? (['SHARED_SCOPE'] as const)
      : (['CLIENT_SCOPE', 'SHARED_SCOPE'] as const);
    const owner = { tenantId, entityId };
    const found = await (keys.length > 0
      ? this.attributes.findCached(owner, scopes, keys)
      : this.attributes.find(wholeView(owner), scopes));
    const entries = (wanted: string, names: ReadonlySet<string>): AttributeEntry[] =>
      found
        .filter(({ scope, key }) => scope === wanted && (keys.length === 0 || names.has(key)))
        .map(({ key, value, lastUpdateTs }) => ({
          key,
          json: valueToJson(value),
          ts: lastUpdateTs,
        }));
    return {
      client: entries('CLIENT_SCOPE', new Set(clientKeys)),
      shared: entries('SHARED_SCOPE', new Set(sharedKeys)),
    };
  }

  @MessagePattern(connectChild.pattern)
  connect(query: ChildQuery): Promise<ChildAnswer> {
    return this.children.connect(query);
  }

  @MessagePattern(announceClaim.pattern)
  async claim(claim: Claim): Promise<object> {
    await this.claims.announce(claim);
    return {};
  }

  @MessagePattern(provisionDevice.pattern)
  provision(request: ProvisionRequest): Promise<ProvisionResponse> {
    return this.provisioning.bySecret(request);
  }

  @MessagePattern(provisionByChain.pattern)
  async provisionByChain({ certificates }: { certificates: Uint8Array[] }): Promise<object> {
    await this.provisioning.byChain(certificates);
    return {};
  }

  @MessagePattern(assignedPackage.pattern)
  async assigned({ tenantId, deviceId, type }: PackageQuery): Promise<AssignedPackage> {
    const found = await this.packages.assignedTo(tenantScope(tenantId), deviceId, type);
    return {
      id: found?.id ?? '',
      title: found?.title ?? '',
      version: found?.versionLabel ?? '',
      fileName: found?.fileName ?? '',
      contentType: found?.contentType ?? '',
      size: found?.dataSize ?? 0,
      isExternal: Boolean(found?.url),
    };
  }

  @MessagePattern(packagePiece.pattern)
  async piece({ tenantId, packageId, position }: PieceQuery): Promise<{ bytes: Uint8Array }> {
    return { bytes: await this.packages.piece(tenantScope(tenantId), packageId, position) };
  }
}
