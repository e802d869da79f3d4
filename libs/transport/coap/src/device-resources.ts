import { Injectable } from '@nestjs/common';
import { BadInputError, type Json } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';
import {
  type Device,
  keysIn,
  payloadTooLarge,
  Refusal,
  type RefusalReason,
  type DeviceSession,
  type SessionOwner,
  toRefusal,
  TransportService,
} from '@thornbill/transport-common';
import { BlockUploads, IncompleteUpload } from './block-uploads.js';
import { type CoapRequest, parameterOf, POST } from './coap-request.js';
import { blockNumberOf, type CoapResponse, content } from './coap-response.js';
import { Observations } from './observations.js';
import { type Action, BadOption, routeOf, WrongMethod } from './routes.js';

const RETRY_AFTER_SECONDS = 1;
const MAX_PROVISIONING_BYTES = 65_536;
const MAX_DIAGNOSTIC_BYTES = 512;
const CREATED = { code: '2.01' };
const BINARY = { isJson: false };

const CODES: Partial<Record<RefusalReason, string>> = {
  noCredentials: '4.01',
  badToken: '4.01',
  revoked: '4.01',
  unknownEndpoint: '4.04',
  notFound: '4.04',
  tooLarge: '4.13',
  rateLimited: '4.29',
  wrongTransport: '5.00',
  quotaSpent: '4.29',
  deadLettersFull: '4.29',
  busy: '5.03',
  unavailable: '5.03',
};

type Respond = (response: CoapResponse) => void;

/** The CoAP device API. */
@Injectable()
export class DeviceResources {
  private readonly maxBytes: number;
  private readonly blocks: BlockUploads;
  /** Apart, so that strangers cannot push out the uploads of devices. */
  private readonly provisioningBlocks = new BlockUploads(MAX_PROVISIONING_BYTES);
  private readonly waitingCalls = new Set<(refusal: Refusal) => void>();

  constructor(
    private readonly service: TransportService,
    private readonly observations: Observations,
    settings: Settings,
  ) {
    this.maxBytes = settings.THORNBILL_MAX_UPLOAD_BYTES;
    this.blocks = new BlockUploads(this.maxBytes);
  }

  /** Responds exactly once. */
  serve(request: CoapRequest, respond: Respond): void {
    const route = routeOf(request);
    if (route instanceof Refusal) {
      respond(this.refuse(request, route));
    } else if (route.action === 'provision') {
      this.withBody(request, undefined, respond, (body) => this.provision(request, body));
    } else {
      const { action, token } = route;
      void this.service.authenticator
        .authenticate('coap', token, request.sender.address)
        .then((device) => {
          if (device instanceof Refusal) respond(this.refuse(request, device));
          else
            this.withBody(request, device, respond, (body) =>
              this.act(action, token, device, request, body),
            );
        });
    }
  }

  /** Ends what would otherwise wait for as long as the process runs. */
  endWaiting(): void {
    this.observations.endAll();
    for (const end of this.waitingCalls) end(new Refusal('unavailable', 'The server is stopping'));
  }

  /** Joins the blocks of the request, and cuts the response into blocks. */
  private withBody(
    request: CoapRequest,
    device: Device | undefined,
    respond: Respond,
    act: (body: Buffer) => Promise<CoapResponse>,
  ): void {
    const { downloads } = this.observations;
    const observer = device && this.observations.of(device);
    const refuse = (error: unknown): void =>
      respond(this.refuse(request, toRefusal(error), device));
    observer?.wake();
    const block = downloads.continuation(request);
    if (block !== undefined) {
      respond(block);
      if (!hasMoreBlocks(block)) observer?.onLastBlock();
      return;
    }
    const { block1: Block1 } = request;
    try {
      const body = this.bodyOf(request, device);
      if (body === undefined) respond({ code: '2.31', options: Block1 && { Block1 } });
      else
        act(body).then(
          (response) =>
            respond(
              downloads.begin(
                request,
                Block1 ? { ...response, options: { ...response.options, Block1 } } : response,
              ),
            ),
          refuse,
        );
    } catch (error) {
      refuse(error);
    }
  }

  private bodyOf(request: CoapRequest, device: Device | undefined): Buffer | undefined {
    const { code, path, block1, size1, payload, sender, tag } = request;
    if (Math.max(size1, payload.length) > this.maxBytes) throw payloadTooLarge(this.maxBytes);
    // Running it again would repeat what it did.
    if (blockNumberOf(request) > 0 && code === POST) throw new IncompleteUpload();
    if (block1 === undefined) return payload;
    // Not by the CoAP token, which may change from block to block.
    const key = [...path, sender.address, sender.port, tag].join(' ');
    return (device ? this.blocks : this.provisioningBlocks).add(key, block1, payload);
  }

  private async act(
    action: Action,
    token: string,
    device: Device,
    request: CoapRequest,
    payload: Buffer,
  ): Promise<CoapResponse> {
    const { uploads, requests, otaFiles } = this.service;
    const format = device.formats.uplink;
    switch (action) {
      case 'telemetry':
      case 'attributes':
        return new Promise((resolve, reject) =>
          uploads.offer(
            device,
            { protocol: 'coap', kind: action, payload, format },
            { settle: (refusal) => (refusal ? reject(refusal) : resolve(CREATED)) },
          ),
        );
      case 'claim':
        await requests.claim(device, format.read('claim', payload));
        return CREATED;
      case 'reply':
        await requests.reply(
          device,
          count(request.path[4], 'The id of the call'),
          format.readReply(payload),
        );
        return CREATED;
      case 'call':
        return this.call(token, request, format.read('rpcRequest', payload));
      case 'readAttributes':
      case 'observeRpc':
        return this.read(action === 'observeRpc' ? 'rpc' : 'attributes', token, device, request);
      case 'FIRMWARE':
      case 'SOFTWARE': {
        const [title, version, size, index] = ['title', 'version', 'size', 'chunk'].map((name) =>
          parameterOf(request, name),
        );
        const file = await otaFiles.open(device, action, { title, version });
        return {
          ...content(request, BINARY, await file.chunk(count(size, 'size'), count(index, 'chunk'))),
          isShared: true,
        };
      }
    }
  }

  private async read(
    kind: 'attributes' | 'rpc',
    token: string,
    device: Device,
    request: CoapRequest,
  ): Promise<CoapResponse> {
    if (request.observe === 0 && blockNumberOf(request) === 0)
      return this.observations.observe(device, token, kind, request);
    if (request.observe === 1) {
      this.observations.of(device)?.remove(kind, request);
      return { code: '2.02' };
    }
    if (kind === 'rpc') throw new Refusal('malformed', 'Calls can only be observed');
    const [clientKeys, sharedKeys] = ['clientKeys', 'sharedKeys'].map((name) =>
      keysIn(parameterOf(request, name)),
    );
    const found = await this.service.requests.attributes(device, { clientKeys, sharedKeys });
    if (found.client.length + found.shared.length === 0) return { code: '4.04' };
    const format = device.formats.downlink;
    return content(
      request,
      format,
      format.write({ kind: 'attributeResponse', requestId: 0, ...found }),
    );
  }

  private call(token: string, request: CoapRequest, body: Json): Promise<CoapResponse> {
    const { sessions, requests } = this.service;
    let session: DeviceSession | undefined;
    let close: (refusal: Refusal) => void;
    return new Promise<CoapResponse>((resolve, reject) => {
      this.waitingCalls.add((close = reject));
      const push: SessionOwner['push'] = (downlink) => {
        const format = session?.device.formats.downlink;
        if (format) resolve(content(request, format, format.write(downlink)));
        return 'written';
      };
      const owner = { close, push, proceed: () => undefined };
      sessions.open(
        sessions.accessBy('coap', token, request.sender.address, false),
        owner,
        (opened) => {
          requests.call((session = opened), 0, body).catch(reject);
        },
      );
    }).finally(() => {
      this.waitingCalls.delete(close);
      if (session) sessions.close(session);
    });
  }

  private async provision(request: CoapRequest, body: Buffer): Promise<CoapResponse> {
    const { isSuccess, format, payload } = await this.service.requests.provision(
      body,
      request.sender.address,
    );
    return content(request, format, payload, isSuccess ? '2.01' : '4.00');
  }

  private refuse({ sender }: CoapRequest, refusal: Refusal, device?: Device): CoapResponse {
    this.service.refusals.record('coap', refusal, sender.address, device);
    const code = codeOf(refusal);
    const payload = Buffer.from(refusal.message).subarray(0, MAX_DIAGNOSTIC_BYTES);
    if (code === '4.13') return { code, payload, options: { Size1: this.maxBytes } };
    if (code === '5.03' || code === '4.29')
      return { code, payload, options: { 'Max-Age': RETRY_AFTER_SECONDS } };
    return { code, payload };
  }
}

function hasMoreBlocks({ options }: CoapResponse): boolean {
  return (((options?.Block2 as Buffer | undefined)?.at(-1) ?? 0) & 0b1000) !== 0;
}

function count(given: string | undefined, subject: string): number {
  const text = given ?? '';
  if (!/^\d{0,9}$/.test(text)) throw new BadInputError(`${subject} must be a whole number`);
  return Number(text);
}

function codeOf(refusal: Refusal): string {
  if (refusal instanceof BadOption) return refusal.code;
  if (refusal instanceof WrongMethod) return '4.05';
  if (refusal instanceof IncompleteUpload) return '4.08';
  return CODES[refusal.reason] ?? '4.00';
}
