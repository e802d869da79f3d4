import { Injectable } from '@nestjs/common';
import {
  type AssignedPackage,
  assignedPackage,
  type OtaType,
  packagePiece,
} from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { LRUCache } from 'lru-cache';
import type { Device } from './device.js';
import { Refusal } from './refusals.js';
import { TrafficLimits } from './traffic-limits.js';
import { TransportApi } from './transport-api.js';

const CACHE_BYTES = 256 * 1024 * 1024;
const CACHE_TTL_MS = 10 * 60_000;

export interface OtaFile {
  readonly info: AssignedPackage;
  /** The whole file if `size` is 0, and nothing past its end. The bytes are shared: do not change them. */
  chunk(size: number, index: number): Promise<Buffer>;
}

/** The packages that devices download. A file never changes, so a fleet shares one copy of it. */
@Injectable()
export class OtaFiles {
  private readonly files = new LRUCache<Uuid, Promise<Buffer>>({
    maxSize: CACHE_BYTES,
    ttl: CACHE_TTL_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  constructor(
    private readonly api: TransportApi,
    private readonly limits: TrafficLimits,
  ) {}

  /** The device's package. A `title` or `version` that is given must be its own. */
  async open(
    device: Device,
    type: OtaType,
    { title, version }: { title?: string | undefined; version?: string | undefined } = {},
  ): Promise<OtaFile> {
    const refusal = this.limits.refusalFor(device);
    if (refusal !== undefined) throw refusal;
    const { tenantId, id: deviceId } = device;
    const info = await this.api.call(assignedPackage, { tenantId, deviceId, type });
    if (info.id === '') throw new Refusal('notFound', 'NOT_FOUND');
    if (info.isExternal) throw new Refusal('notFound', 'FAILURE');
    if ((title ?? info.title) !== info.title || (version ?? info.version) !== info.version)
      throw new Refusal(
        'badRequest',
        'The title or the version is not that of the assigned package',
      );
    return {
      info,
      chunk: async (size, index) => {
        const bytes = await this.bytesOf(tenantId, info);
        return size === 0 ? bytes : bytes.subarray(size * index, size * (index + 1));
      },
    };
  }

  private bytesOf(tenantId: Uuid, { id, size }: AssignedPackage): Promise<Buffer> {
    const known = this.files.get(id);
    if (known !== undefined) return known;
    const loading = this.load(tenantId, id, size);
    this.files.set(id, loading, { size: size + 1 });
    loading.catch(() => this.files.delete(id));
    return loading;
  }

  private async load(tenantId: Uuid, packageId: Uuid, size: number): Promise<Buffer> {
    const file = Buffer.alloc(size);
    for (let position = 0, offset = 0; offset < size; position++) {
      const { bytes } = await this.api.call(packagePiece, { tenantId, packageId, position });
      if (bytes.length === 0) throw new Refusal('notFound', 'NOT_FOUND');
      file.set(bytes, offset);
      offset += bytes.length;
    }
    return file;
  }
}
