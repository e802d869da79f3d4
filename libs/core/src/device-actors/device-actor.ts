import type { Actor, ActorSelf } from '@thornbill/actors';
import type { AttributeUpdate, SessionClosed, SessionReport } from '@thornbill/messages';
import { PendingCalls } from '../rpc/pending-calls.js';
import { DeviceSessions } from './device-sessions.js';
import type { Address, DeviceMail, DeviceServices, Review, TaskMail } from './mail.js';
import type { WheelSlot } from '@thornbill/runtime';

const MAX_UNHEARD_UPDATES = 100;

/** One device's sessions and pending calls. Its telemetry never comes here. */
export class DeviceActor implements Actor<DeviceMail> {
  readonly sessions: DeviceSessions;
  /** Made on first use: most devices are never called. */
  calls: PendingCalls | undefined;
  /** Set while its tenant's actor lets it rest. */
  slot: WheelSlot<DeviceActor> | undefined;
  /** Kept for sessions that a new owner of the partition has yet to hear of. */
  private unheard: AttributeUpdate[] | undefined;
  private nextRpcNumber = 0;
  private unreadTasks = 0;
  private wasUsed = true;

  constructor(
    readonly self: ActorSelf<DeviceMail>,
    readonly address: Address,
    private readonly services: DeviceServices,
  ) {
    this.sessions = new DeviceSessions(address, services);
  }

  get isIdle(): boolean {
    const holdsNothing =
      this.sessions.all.length === 0 && !this.calls?.size && this.unreadTasks === 0;
    return holdsNothing && !this.wasUsed && !this.address.partition.isNew;
  }

  /** Until then, a review would change nothing, unless it gets mail first. */
  get restsUntil(): number {
    const isRestless =
      this.unreadTasks > 0 || this.unheard !== undefined || Boolean(this.calls?.size);
    const { all } = this.sessions;
    return isRestless || all.length === 0 ? 0 : Math.min(...all.map(({ expiresAt }) => expiresAt));
  }

  /** Counted as it is sent, so that the actor is not taken for idle with a task in its mailbox. */
  expect(mail: TaskMail): void {
    this.unreadTasks++;
    this.self.tell(mail);
  }

  async start(): Promise<void> {
    const stored = await this.services.records.unfinished(
      this.address.tenantId,
      this.address.deviceId,
    );
    for (const record of stored) this.pendingCalls().restore(record);
  }

  receive(mail: DeviceMail): void | Promise<void> {
    if (mail.kind === 'review') return this.review(mail);
    if (mail.kind === 'due') return mail.action();
    this.unreadTasks--;
    this.wasUsed = true;
    const { task, settle } = mail;
    switch (task?.kind) {
      case 'sessionReport':
        return this.follow(task, settle);
      case 'sessionClosed':
        return this.close(task, settle);
      case 'rpcRequest':
        return this.pendingCalls().add(task, settle);
      case 'rpcProgress':
        return this.pendingCalls().progress(task, settle);
      case 'customerLeft':
        return this.calls ? this.calls.withdraw(task.customerId, settle) : settle();
      case 'attributeUpdate':
        this.pushUpdate(task);
        break;
      case 'rpcRemoved':
        this.calls?.cancel(task.rpcId);
        break;
      case 'purgeEntity':
        this.calls?.cancelAll();
        break;
      case undefined:
    }
    settle();
  }

  /** The failure has been logged. A task that stayed unsettled would hold up its whole partition. */
  undelivered(mail: DeviceMail): void {
    if (mail.kind === 'task' && mail.partition.isOpen) mail.settle();
  }

  stop(): Promise<void> | undefined {
    return this.calls?.handOver();
  }

  private follow(report: SessionReport, settle: () => void): void {
    const { sessions } = this;
    const known = sessions.find(report.sessionId);
    const session = known ?? sessions.add(report);
    const isSubscribing = report.wantsRpc && !session.wantsRpc;
    sessions.update(session, report);
    this.nextRpcNumber = Math.max(this.nextRpcNumber, report.nextRpcNumber);

    if (known === undefined && report.isRepeat && session.wantsAttributes)
      for (const update of this.unheard ?? []) sessions.push(session, update);
    if (isSubscribing) this.calls?.onSubscribed(session, report.isRepeat);
    const isFirst =
      known === undefined && session.isConnection && sessions.connections.length === 1;
    if (isFirst && sessions.all.includes(session))
      this.services.states.connected(this.address, report.openedAt, report.isRepeat, settle);
    else settle();
  }

  /** Also for a session that closed before a new owner heard of it. */
  private close(
    { sessionId, at, isConnection }: Omit<SessionClosed, 'kind'>,
    settle: () => void,
  ): void {
    const session = this.sessions.find(sessionId);
    if (session !== undefined) this.sessions.remove(session);
    const wasLast =
      (session?.isConnection ?? isConnection) && this.sessions.connections.length === 0;
    if (wasLast) this.services.states.disconnected(this.address, at, settle);
    else settle();
  }

  private pushUpdate({ kind, updated, deleted }: AttributeUpdate): void {
    // A device is told of updates and of deletions in separate messages.
    const updates = [
      { kind, updated, deleted: [] },
      { kind, updated: [], deleted },
    ];
    for (const update of updates.filter((each) => each.updated.length + each.deleted.length > 0)) {
      for (const session of this.sessions.all)
        if (session.wantsAttributes) this.sessions.push(session, update);
      if (this.address.partition.isNew)
        this.unheard = [...(this.unheard ?? []), update].slice(-MAX_UNHEARD_UPDATES);
    }
  }

  private review({ goneServices }: Review): void {
    const at = Date.now();
    this.wasUsed = false;
    if (!this.address.partition.isNew) this.unheard = undefined;
    for (const { id: sessionId, serviceId, expiresAt, isConnection } of this.sessions.all)
      if (expiresAt < at || goneServices.includes(serviceId))
        this.close({ sessionId, at, isConnection }, () => undefined);
  }

  private pendingCalls(): PendingCalls {
    return (this.calls ??= new PendingCalls(this.address, this.sessions, this.services, {
      after: (ms, action) => setTimeout(() => this.self.tell({ kind: 'due', action }), ms),
      takeNumber: (used) => {
        const number = used ?? this.nextRpcNumber;
        this.nextRpcNumber = Math.max(this.nextRpcNumber, number + 1);
        return number;
      },
    }));
  }
}
