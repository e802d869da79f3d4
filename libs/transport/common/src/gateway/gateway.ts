import { connectChild } from '@thornbill/messages';
import {
  BadInputError,
  type Json,
  type JsonObject,
  stringifyJson,
  toObject,
} from '@thornbill/model';
import { afterAll, type Done, intern } from '@thornbill/runtime';
import type { Admission } from '../admission.js';
import type { Device } from '../device.js';
import { keysIn, optionalText, requiredInteger, requiredText } from '../payloads/fields.js';
import { type Downlink, type GatewayUplink, SharedAttributes } from '../payloads/payload-format.js';
import { Refusal, toRefusal } from '../refusals.js';
import type { DeviceSession, SessionOwner } from '../sessions/session.js';
import type { TransportService } from '../transport-service.js';
import type { Receipt } from '../uploads.js';
import { Child, type Parent } from './child.js';
import { Latencies } from './latencies.js';

const MAX_CHILDREN = 100_000;
const RATE_TOO_HIGH = 0x96;

/** The gateway's connection. */
export interface GatewayOwner {
  pushToChild(
    child: string,
    downlink: Downlink,
    acknowledged?: () => void,
  ): ReturnType<SessionOwner['push']>;
}

type Work = (session: DeviceSession, done: Done) => void;

/** The devices that one gateway connection speaks for. Its owner closes it. */
export class Gateway implements Parent {
  readonly admission: Admission;
  private readonly children = new Map<string, Child>();
  private readonly latencies = new Latencies();
  private readonly timer: NodeJS.Timeout;
  private customerId: string | undefined;
  private keptActiveAt = 0;
  private isClosed = false;

  constructor(
    private readonly service: TransportService,
    private readonly session: DeviceSession,
    private readonly owner: GatewayOwner,
  ) {
    this.admission = service.admission;
    this.customerId = session.device.customerId;
    this.timer = setInterval(
      () => this.tidy(),
      service.settings.MQTT_GATEWAY_METRICS_REPORT_INTERVAL_SEC * 1000,
    );
  }

  /** The receipt is settled without a refusal only if all of every child's part was taken. */
  take(uplink: GatewayUplink, payload: Buffer, receipt: Receipt): void {
    const done: Done = (error) => receipt.settle(error && toRefusal(error));
    try {
      const { uplink: format, protobuf } = this.session.device.formats;
      const body = (format.isJson ? format : protobuf).read(uplink, payload);
      this.dispatch(uplink, toObject(body, 'A gateway message'), done);
    } catch (error) {
      // A question loses no data when it is refused, and must not cost the other children their connection.
      const isQuestion = uplink === 'gatewayAttributeRequest' && error instanceof BadInputError;
      receipt.settle(isQuestion ? new Refusal('badRequest', error.message) : toRefusal(error));
    }
  }

  /** Which devices a gateway may speak for depends on its customer. */
  followChange(): void {
    const { customerId } = this.session.device;
    if (customerId === this.customerId) return;
    this.customerId = customerId;
    for (const session of this.sessions()) this.service.sessions.recheck(session);
  }

  noteActivity(now: number): void {
    const isDue =
      now - this.keptActiveAt >= this.service.settings.TB_TRANSPORT_SESSIONS_REPORT_TIMEOUT;
    if (!isDue || !this.session.device.keepsChildrenActive) return;
    this.keptActiveAt = now;
    for (const child of this.children.values()) child.heardAt = now;
    for (const session of this.sessions()) this.service.core.noteActivity(session.device, now);
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    for (const session of this.sessions()) this.service.sessions.close(session);
  }

  push(
    child: string,
    downlink: Downlink,
    acknowledged?: () => void,
  ): ReturnType<SessionOwner['push']> {
    return this.owner.pushToChild(child, downlink, acknowledged);
  }

  async catchUp(session: DeviceSession): Promise<void> {
    const { device } = session;
    const { devices, sessions } = this.service;
    session.isOutdated = false;
    const joined = await devices.complete(device, device.gatewayId).catch(() => undefined);
    // The whole lookup waits out an outage, and ends the session of a device that is gone.
    if (joined === undefined) sessions.recheck(session);
    else if (session.device === device) session.device = joined;
  }

  forget(child: Child): void {
    if (this.children.get(child.name) === child) this.children.delete(child.name);
  }

  private dispatch(uplink: GatewayUplink, body: JsonObject, done: Done): void {
    const { requests } = this.service;
    const named = (work: Work, type?: string): void =>
      this.forChild(requiredText(body, 'device'), work, done, type);
    switch (uplink) {
      case 'gatewayConnect':
        return named((_, finish) => finish(), optionalText(body, 'type'));
      case 'gatewayDisconnect':
        return this.disconnect(requiredText(body, 'device'), done);
      case 'gatewayTelemetry':
        return this.forEach(body, done, (data) => {
          const now = Date.now();
          for (const element of Array.isArray(data) ? data : [data])
            this.latencies.takeFrom(element, now);
          return this.upload('telemetry', data);
        });
      case 'gatewayAttributes':
        return this.forEach(body, done, (data) => this.upload('attributes', data));
      case 'gatewayClaim':
        return this.forEach(body, done, (data) =>
          awaiting(({ device }) => requests.claim(device, data)),
        );
      case 'gatewayAttributeRequest':
        return named(this.attributeRequest(body));
      case 'gatewayRpcReply': {
        const [number, text] = [
          requiredInteger(body, 'id'),
          stringifyJson(body.get('data') ?? null),
        ];
        return named(awaiting(({ device }) => requests.reply(device, number, text)));
      }
    }
  }

  private upload(kind: 'telemetry' | 'attributes', body: Json): Work {
    const upload = {
      protocol: 'mqtt',
      kind,
      body,
      isShared: body instanceof SharedAttributes,
    } as const;
    const { uploads, refusals } = this.service;
    return ({ device }, done) =>
      uploads.take(device, upload, {
        settle(refusal) {
          // The connection tells the gateway, but the letters are the child's.
          if (refusal?.reason === 'deadLettersFull')
            refusals.tell(device, `mqtt: ${refusal.reason}`, refusal.message);
          done(refusal);
        },
      });
  }

  private attributeRequest(body: JsonObject): Work {
    const requestId = requiredInteger(body, 'id');
    const scope = requiredText(body, 'client') === 'true' ? 'clientKeys' : 'sharedKeys';
    if (!body.has('key') && !body.has('keys'))
      throw new BadInputError('"key" or "keys" is required');
    const keys = keysIn(body.has('key') ? [body.get('key') ?? null] : body.get('keys'));
    return awaiting(async ({ device, owner }) => {
      const found = await this.service.requests.attributes(device, { [scope]: keys });
      owner.push({ kind: 'attributeResponse', requestId, isMultiple: keys.length !== 1, ...found });
    });
  }

  private forEach(body: JsonObject, done: Done, workFor: (data: Json) => Work): void {
    const parts = Array.from(body, ([name, data]) => [name, workFor(data)] as const);
    this.service.warnings.checkKeys(this.session.device, body);
    let gravest: Error | undefined;
    const allDone = afterAll(parts.length, () => done(gravest));
    const partDone: Done = (error) => {
      if (priorityOf(error) > priorityOf(gravest)) gravest = error;
      allDone();
    };
    for (const [name, work] of parts) this.forChild(name, work, partDone);
  }

  private forChild(name: string, work: Work, done: Done, type = ''): void {
    const finish: Done = (error) => {
      if (error instanceof Refusal && error.reason === 'rateLimited')
        this.owner.pushToChild(name, { kind: 'childDropped', reasonCode: RATE_TOO_HIGH });
      done(error);
    };
    if (!this.children.has(name) && this.children.size >= MAX_CHILDREN) {
      done(new Refusal('forbidden', `A gateway may connect ${MAX_CHILDREN} devices`));
      return;
    }
    (this.children.get(name) ?? this.connect(name, type)).add({
      run: (session) => work(session, finish),
      // The child's session has ended, and not the gateway's.
      fail: (refusal) =>
        finish(
          refusal.reason === 'evicted' || refusal.reason === 'revoked'
            ? new Refusal('forbidden', refusal.message)
            : refusal,
        ),
    });
  }

  private connect(name: string, type: string): Child {
    const { sessions } = this.service;
    const child = new Child(name, intern(type), this);
    this.children.set(name, child);
    sessions.open(child, child, (session) => {
      sessions.subscribe(session, { attributes: true, rpc: true }, () => {
        child.session = session;
        child.proceed();
        if (this.isClosed) sessions.close(session);
      });
    });
    return child;
  }

  async find({ name, type }: Child, known: Device | undefined): Promise<Device> {
    const { tenantId, id: gatewayId } = this.session.device;
    const query = { tenantId, gatewayId, name, type, deviceId: known?.id ?? '' };
    const { device: found, problem = 'The device was deleted' } = await this.service.api.call(
      connectChild,
      query,
    );
    const device = found && (await this.service.devices.complete(found, gatewayId));
    if (device === undefined) throw new Refusal('forbidden', problem);
    return device;
  }

  private disconnect(name: string, done: Done): void {
    const child = this.children.get(name);
    if (child === undefined) return done();
    // Whatever comes for that name from now on opens a new session.
    this.forget(child);
    child.add({
      run: (session) => {
        this.service.sessions.close(session);
        done();
      },
      fail: () => done(),
    });
  }

  private tidy(): void {
    const { uploads, settings } = this.service;
    const body = this.latencies.drain();
    // Statistics that find no room are not worth waiting for.
    if (body)
      uploads.offer(
        this.session.device,
        { protocol: 'mqtt', kind: 'telemetry', body },
        { settle: () => undefined },
      );
    const oldest = Date.now() - settings.TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT;
    for (const { name, heardAt } of this.children.values())
      if (heardAt < oldest) this.disconnect(name, () => undefined);
  }

  private sessions(): DeviceSession[] {
    return [...this.children.values()].flatMap(({ session }) => session ?? []);
  }
}

/** A part that is worth sending again decides the answer, so that a faulty one cannot have it dropped. */
function priorityOf(error: Error | undefined): number {
  if (error === undefined) return 0;
  const { reason } = toRefusal(error);
  if (reason === 'badPayload' || reason === 'tooLarge') return 1;
  return reason === 'forbidden' || reason === 'deadLettersFull' ? 2 : 3;
}

function awaiting(work: (session: DeviceSession) => Promise<void>): Work {
  return (session, done) =>
    void work(session).then(
      () => done(),
      (error: unknown) => done(toRefusal(error)),
    );
}
