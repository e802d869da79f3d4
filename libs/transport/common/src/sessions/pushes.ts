import { Injectable } from '@nestjs/common';
import type { RpcAnswer, RpcProgress, RpcPush, ToSession } from '@thornbill/messages';
import { toError } from '@thornbill/model';
import { ServiceBus, Topics } from '@thornbill/queue';
import { CoreLink } from '../core-link.js';
import { Refusal } from '../refusals.js';
import type { DeviceSession } from './session.js';
import { Sessions } from './sessions.js';

/** Hands what actors and rule nodes send to the session that it is for. */
@Injectable()
export class Pushes {
  constructor(
    private readonly sessions: Sessions,
    private readonly core: CoreLink,
    private readonly topics: Topics,
    bus: ServiceBus,
  ) {
    bus.on('toSession', (event) => this.deliver(event));
  }

  private deliver(event: ToSession): void {
    const { tenantId, deviceId, sessionId, push } = event;
    const session = this.sessions.find(sessionId);
    if (session === undefined) {
      // A session of this service's last life, which nobody closed.
      if (push.kind === 'rpcAnswer' || push.kind === 'sessionEnd') return;
      const originator = { entityType: 'DEVICE', id: deviceId } as const;
      this.core.send(
        { tenantId, originator, coreTopic: this.topics.core(deviceId) },
        { kind: 'sessionClosed', sessionId, at: Date.now(), isConnection: false },
      );
      return;
    }
    // A script can write any address into a message's metadata.
    if (session.device.tenantId !== tenantId) return;
    switch (push.kind) {
      case 'attributeUpdate':
        if (session.wantsAttributes) session.owner.push(push);
        return;
      case 'rpcPush':
        if (session.wantsRpc) this.call(session, push);
        return;
      case 'rpcAnswer':
        answer(session, push);
        return;
      case 'sessionEnd':
        this.sessions.end(
          session,
          push.cause === 'evicted'
            ? new Refusal('evicted', 'The device has opened a newer session')
            : new Refusal('revoked', 'The device did not acknowledge an RPC'),
        );
    }
  }

  private call(session: DeviceSession, push: RpcPush): void {
    const { number, wantsProgress } = push;
    const report = (step: RpcProgress['step'], text = ''): void =>
      this.core.send(session.device, { kind: 'rpcProgress', number, step, text });
    session.nextRpcNumber = Math.max(session.nextRpcNumber, number + 1);
    try {
      const result = session.owner.push(
        push,
        wantsProgress ? () => report('delivered') : undefined,
      );
      if (wantsProgress && result !== 'dropped')
        report(result === 'awaited' ? 'sent' : 'delivered');
    } catch (error) {
      report(
        'unfit',
        JSON.stringify({ result: 'INVALID_ARGUMENTS', error: toError(error).message }),
      );
    }
  }
}

/** A call is answered once, and only while it waits. */
export function answer(session: DeviceSession, push: RpcAnswer): void {
  const timer = session.calls?.get(push.requestId);
  if (timer === undefined) return;
  clearTimeout(timer);
  session.calls?.delete(push.requestId);
  session.owner.push(push);
}
