import { Injectable } from '@nestjs/common';
import { whenDone } from '@thornbill/runtime';
import { type Device, type PushKind, TransportService } from '@thornbill/transport-common';
import type { CoapRequest } from './coap-request.js';
import { BlockDownloads, type CoapResponse, content } from './coap-response.js';
import { Notifier } from './notifier.js';
import { Observer, type ObserverParts } from './observer.js';

/** The devices that observe their shared attributes or their calls. */
@Injectable()
export class Observations implements ObserverParts {
  readonly downloads = new BlockDownloads();
  private readonly observers = new Map<string, Observer>();

  constructor(
    readonly service: TransportService,
    readonly notifier: Notifier,
  ) {}

  of({ id }: Device): Observer | undefined {
    return this.observers.get(id);
  }

  /** Resolves with the first response. */
  async observe(
    device: Device,
    token: string,
    kind: PushKind,
    request: CoapRequest,
  ): Promise<CoapResponse> {
    const observer =
      this.of(device) ?? new Observer(device.id, token, request.sender.address, this);
    this.observers.set(device.id, observer);
    const session = await observer.opened;
    const observation = observer.add(kind, request);
    try {
      await whenDone((done) => this.service.sessions.subscribe(session, { [kind]: true }, done));
      const response =
        kind === 'rpc' ? { code: '2.03' } : await this.sharedAttributes(device, request);
      observer.wake();
      setImmediate(() => observation.release());
      return { ...response, options: { ...response.options, Observe: observer.nextSequence() } };
    } catch (error) {
      observer.remove(kind, request);
      throw error;
    }
  }

  async sharedAttributes(device: Device, request: CoapRequest): Promise<CoapResponse> {
    const { shared } = await this.service.requests.attributes(device, { isAllShared: true });
    const format = device.formats.downlink;
    return content(
      request,
      format,
      format.write({ kind: 'attributeUpdate', updated: shared, deleted: [] }),
    );
  }

  forget(observer: Observer): void {
    if (this.observers.get(observer.deviceId) === observer)
      this.observers.delete(observer.deviceId);
  }

  endAll(): void {
    for (const observer of this.observers.values()) observer.close();
  }
}
