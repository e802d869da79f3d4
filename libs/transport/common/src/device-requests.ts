import { Injectable } from '@nestjs/common';
import {
  announceClaim,
  type AttributeQuery,
  type DeviceAttributes,
  provisionDevice,
  type ProvisionRequest,
  readAttributes,
} from '@thornbill/messages';
import { BadInputError, type Json, JsonNumber, stringifyJson, toObject } from '@thornbill/model';
import { Queue } from '@thornbill/queue';
import { nextReceiveTimeUs, Self, Settings, whenDone } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { Admission } from './admission.js';
import { CoreLink } from './core-link.js';
import type { Device } from './device.js';
import { FailedLoginThrottle } from './failed-login-throttle.js';
import { optionalText, requiredText } from './payloads/fields.js';
import { JSON_FORMAT } from './payloads/json-format.js';
import type { PayloadFormat } from './payloads/payload-format.js';
import { FIXED_PROTOBUF } from './payloads/profile-formats.js';
import { Refusal } from './refusals.js';
import { answer } from './sessions/pushes.js';
import type { DeviceSession } from './sessions/session.js';
import { TrafficLimits } from './traffic-limits.js';
import { TransportApi } from './transport-api.js';

const MAX_WAITING_CALLS = 1000;
const CREDENTIALS_TYPES = ['ACCESS_TOKEN', 'MQTT_BASIC', 'X509_CERTIFICATE'] as const;

/** What a device can ask for besides uploads and files. Each rejects with what `toRefusal` explains. */
@Injectable()
export class DeviceRequests {
  constructor(
    private readonly api: TransportApi,
    private readonly queue: Queue,
    private readonly core: CoreLink,
    private readonly admission: Admission,
    private readonly limits: TrafficLimits,
    private readonly throttle: FailedLoginThrottle,
    private readonly self: Self,
    private readonly settings: Settings,
  ) {}

  async attributes(
    device: Device,
    { clientKeys = [], sharedKeys = [], isAllShared = false }: Partial<AttributeQuery>,
  ): Promise<DeviceAttributes> {
    this.admit(device);
    const { tenantId, id: deviceId } = device;
    const { client, shared } = await this.api.call(readAttributes, {
      tenantId,
      deviceId,
      clientKeys,
      sharedKeys,
      isAllShared,
    });
    return { client, shared };
  }

  /** Resolves once the claim is stored. */
  async claim(device: Device, body: Json): Promise<void> {
    const fields = toObject(body ?? new Map<string, Json>(), 'A claim');
    const duration = fields.get('durationMs') ?? '0';
    const durationMs = Number(
      duration instanceof JsonNumber
        ? duration.literal
        : typeof duration === 'string'
          ? duration
          : NaN,
    );
    if (!Number.isFinite(durationMs)) throw new BadInputError('"durationMs" must be a number');
    this.admit(device);
    const { tenantId, id: deviceId } = device;
    await this.api.call(announceClaim, {
      tenantId,
      deviceId,
      secretKey: optionalText(fields, 'secretKey'),
      durationMs,
    });
  }

  /** The device's reply to a call from the server. Resolves once it is durable. */
  async reply(device: Device, number: number, text: string): Promise<void> {
    this.admit(device);
    // No call has such a number, and a reply to none is acknowledged and dropped.
    if (number < 0) return;
    await whenDone((done) =>
      this.core.send(device, { kind: 'rpcProgress', number, step: 'replied', text }, done),
    );
  }

  /** The device's own call. Resolves once it is durable. The answer, or a timeout, is pushed to the session. */
  async call(session: DeviceSession, requestId: number, body: Json): Promise<void> {
    const { device } = session;
    const fields = toObject(body, 'An RPC request');
    const method = requiredText(fields, 'method');
    const calls = (session.calls ??= new Map<number, NodeJS.Timeout>());
    if (calls.size >= MAX_WAITING_CALLS)
      throw new Refusal(
        'rateLimited',
        `${MAX_WAITING_CALLS} calls of the device await their answers`,
      );
    // A connection was paused until there was room. A request cannot be.
    const busy = session.access.isConnection ? undefined : this.admission.refusalFor(device);
    if (busy !== undefined) throw busy;
    if (session.access.isConnection) this.admit(device);

    const timeout = {
      kind: 'rpcAnswer',
      requestId,
      text: '{"error":"timeout"}',
      isTimeout: true,
    } as const;
    clearTimeout(calls.get(requestId));
    calls.set(
      requestId,
      setTimeout(() => answer(session, timeout), this.settings.CLIENT_SIDE_RPC_TIMEOUT),
    );
    const message = {
      id: randomUUID(),
      tenantId: device.tenantId,
      customerId: device.customerId,
      originator: device.originator,
      type: 'TO_SERVER_RPC_REQUEST',
      ts: Date.now(),
      receivedUs: nextReceiveTimeUs(),
      metadata: {
        deviceName: device.name,
        deviceType: device.profile.name,
        requestId: String(requestId),
        serviceId: this.self.serviceId,
        sessionId: session.id,
      },
      data: `{"method":${JSON.stringify(method)},"params":${stringifyJson(fields.get('params') ?? null)}}`,
      ruleChainId: device.profile.ruleChainId,
    };
    await whenDone((done) => this.queue.send(device.topic, message, done));
  }

  /** The request is JSON or else protobuf, and the response is in the same format. */
  async provision(
    payload: Buffer,
    address = '',
  ): Promise<{ isSuccess: boolean; format: PayloadFormat; payload: Buffer }> {
    const { format, body } = readProvisioning(payload);
    const response = await this.api.call(provisionDevice, toProvisionRequest(body));
    // Once a device has been made, its credentials must reach it.
    const refusal = await this.throttle.pass(address, response.status === 'NOT_FOUND');
    const isSuccess = response.status === 'SUCCESS';
    if (refusal !== undefined && !isSuccess) throw refusal;
    return { isSuccess, format, payload: format.write({ kind: 'provisioned', response }) };
  }

  private admit(device: Device): void {
    this.core.noteActivity(device);
    const refusal = this.limits.refusalFor(device);
    if (refusal !== undefined) throw refusal;
  }
}

function readProvisioning(payload: Buffer): { format: PayloadFormat; body: Json } {
  try {
    return { format: JSON_FORMAT, body: JSON_FORMAT.read('provision', payload) };
  } catch (jsonError) {
    try {
      return { format: FIXED_PROTOBUF, body: FIXED_PROTOBUF.read('provision', payload) };
    } catch {
      throw jsonError;
    }
  }
}

function toProvisionRequest(body: Json): ProvisionRequest {
  const fields = toObject(body, 'A provisioning request');
  const text = (name: string): string => optionalText(fields, name);
  const credentialsType = CREDENTIALS_TYPES.find(
    (type) => type === (text('credentialsType') || 'ACCESS_TOKEN'),
  );
  if (credentialsType === undefined)
    throw new BadInputError(`"credentialsType" must be one of ${CREDENTIALS_TYPES.join(', ')}`);
  const basic = {
    clientId: text('clientId'),
    userName: text('username'),
    password: text('password'),
  };
  const credentials = {
    ACCESS_TOKEN: text('token'),
    MQTT_BASIC: Object.values(basic).some(Boolean) ? JSON.stringify(basic) : '',
    X509_CERTIFICATE: text('hash'),
  }[credentialsType];
  return {
    key: requiredText(fields, 'provisionDeviceKey'),
    secret: requiredText(fields, 'provisionDeviceSecret'),
    deviceName: text('deviceName'),
    credentialsType,
    credentials,
    isGateway: text('gateway') === 'true',
  };
}
