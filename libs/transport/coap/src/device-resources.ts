import { Injectable } from '@nestjs/common';
import { Settings } from '@thornbill/runtime';
import {
  type Device,
  payloadTooLarge,
  Refusal,
  type RefusalReason,
  toRefusal,
  TransportService,
  type UploadKind,
} from '@thornbill/transport-common';
import { BlockUploads, IncompleteUpload } from './block-uploads.js';
import { type CoapRequest, GET, POST } from './coap-request.js';

const RETRY_AFTER_SECONDS = 1;

const CODES: Partial<Record<RefusalReason, string>> = {
  noCredentials: '4.01',
  badToken: '4.01',
  unknownEndpoint: '4.04',
  tooLarge: '4.13',
  wrongTransport: '5.00',
  unsupported: '5.01',
  quotaSpent: '4.29',
  busy: '5.03',
  unavailable: '5.03',
};

export interface CoapResponse {
  readonly code: string;
  readonly options?: Record<string, Buffer | number>;
  readonly text?: string;
}

class WrongMethod extends Refusal {
  constructor() {
    super('malformed', 'Only GET and POST are allowed');
  }
}

/** The CoAP device API. */
@Injectable()
export class DeviceResources {
  private readonly maxBytes: number;
  private readonly blocks: BlockUploads;

  constructor(
    private readonly service: TransportService,
    settings: Settings,
  ) {
    this.maxBytes = settings.THORNBILL_MAX_UPLOAD_BYTES;
    this.blocks = new BlockUploads(this.maxBytes);
  }

  /** Responds exactly once. */
  serve(request: CoapRequest, respond: (response: CoapResponse) => void): void {
    const route = routeOf(request);
    if (route instanceof Refusal) {
      respond(this.refuse(request, route));
      return;
    }
    void this.service.authenticator.authenticate('coap', route.token).then((device) => {
      if (device instanceof Refusal) respond(this.refuse(request, device));
      else this.upload(device, route.kind, request, respond);
    });
  }

  private upload(
    device: Device,
    kind: UploadKind,
    request: CoapRequest,
    respond: (response: CoapResponse) => void,
  ): void {
    let payload: Buffer | undefined;
    try {
      payload = this.bodyOf(device, kind, request);
    } catch (error) {
      respond(this.refuse(request, toRefusal(error), device));
      return;
    }
    const options = request.block1 && { Block1: request.block1 };
    if (payload === undefined) {
      respond({ code: '2.31', options });
      return;
    }
    const settle = (refusal?: Refusal): void =>
      respond(refusal ? this.refuse(request, refusal, device) : { code: '2.01', options });
    this.service.uploads.offer(device, { protocol: 'coap', kind, payload }, { settle });
  }

  private bodyOf(device: Device, kind: UploadKind, request: CoapRequest): Buffer | undefined {
    const { block1, size1, payload, sender, tag } = request;
    if (Math.max(size1, payload.length) > this.maxBytes) throw payloadTooLarge(this.maxBytes);
    if (block1 === undefined) return payload;
    // Not by the CoAP token, which may change from block to block.
    const key = [device.id, kind, sender.address, sender.port, tag].join(' ');
    return this.blocks.add(key, block1, payload);
  }

  private refuse({ sender }: CoapRequest, refusal: Refusal, device?: Device): CoapResponse {
    this.service.refusals.record('coap', refusal, sender.address, device);
    const code = codeOf(refusal);
    const text = refusal.message;
    if (code === '4.13') return { code, text, options: { Size1: this.maxBytes } };
    if (code === '5.03') return { code, text, options: { 'Max-Age': RETRY_AFTER_SECONDS } };
    return { code, text };
  }
}

function codeOf(refusal: Refusal): string {
  if (refusal instanceof WrongMethod) return '4.05';
  if (refusal instanceof IncompleteUpload) return '4.08';
  return CODES[refusal.reason] ?? '4.00';
}

/** No message repeats the path, which holds the token. */
function routeOf({ code, path }: CoapRequest): { token: string; kind: UploadKind } | Refusal {
  const [api, version, token, name] = path;
  if (api !== 'api' || version !== 'v1') {
    return new Refusal('unknownEndpoint', 'The path must start with /api/v1');
  }
  if (code !== GET && code !== POST) return new WrongMethod();
  if (token === undefined || name === undefined) {
    return new Refusal('noCredentials', 'The path must be /api/v1/{accessToken}/{feature}');
  }
  const feature = name.toLowerCase();
  const isUpload = feature === 'telemetry' || feature === 'attributes';
  if (isUpload && code === POST && path.length === 4) return { token, kind: feature };
  return feature === 'rpc' || feature === 'claim' || (feature === 'attributes' && code === GET)
    ? new Refusal('unsupported', 'This request is not supported')
    : new Refusal('malformed', 'Expected a POST to telemetry or attributes');
}
