import { toError } from '@thornbill/model';
import { Fifo } from '@thornbill/runtime';
import type { Actor, ActorFactory, ActorRef, ActorSelf, Children } from './actor.js';
import type { Dispatcher, Runnable } from './dispatcher.js';

/** What cells need from their system. */
export interface Environment {
  readonly maxStartAttempts: number;
  /** Times the number of the attempt. */
  readonly startRetryPauseMs: number;
  dispatcher(name: string): Dispatcher;
  report(actorId: string, stage: 'start' | 'receive' | 'stop', error: Error): void;
}

type Supervise = (childId: string, error: Error) => 'resume' | 'stop';

const NO_CHILDREN = [] as const;

export class ChildSet<Message> implements Children<Message> {
  readonly cells = new Map<string, ActorCell<Message>>();

  constructor(
    readonly environment: Environment,
    readonly dispatcher: Dispatcher,
    readonly supervise: Supervise,
  ) {}

  get(id: string): ActorRef<Message> | undefined {
    return this.cells.get(id);
  }

  spawn(id: string, factory: ActorFactory<Message>): ActorRef<Message> {
    if (this.cells.has(id)) throw new Error(`The actor ${id} exists already`);
    const cell = new ActorCell(id, this, factory);
    this.cells.set(id, cell);
    return cell;
  }

  all(): IterableIterator<ActorRef<Message>> {
    return this.cells.values();
  }

  broadcast(message: Message): void {
    for (const cell of this.cells.values()) cell.tellFirst(message);
  }

  async stopAll(cause?: Error): Promise<void> {
    await Promise.all([...this.cells.values()].map((cell) => cell.stop(cause)));
  }
}

/** One actor's mailbox and life. */
class ActorCell<Message> implements ActorSelf<Message>, Runnable {
  private readonly normal = new Fifo<Message>();
  private high: Fifo<Message> | undefined;
  private childSets: readonly Pick<ChildSet<never>, 'stopAll'>[] = NO_CHILDREN;
  private readonly actor: Actor<Message>;
  private readonly started: Promise<boolean>;
  /** What the mailbox is waiting for: the start, or a `receive` that returned a promise. */
  private busy: Promise<unknown> | undefined;
  private isScheduled = false;
  private stopping: { readonly cause: Error; done?: Promise<void> } | undefined;
  private cancelRetry: (() => void) | undefined;

  constructor(
    readonly id: string,
    private readonly siblings: ChildSet<Message>,
    factory: ActorFactory<Message>,
  ) {
    this.actor = factory(this);
    this.started = Promise.resolve().then(() => this.start());
    this.waitFor(this.started);
  }

  get isStopped(): boolean {
    return this.stopping !== undefined;
  }

  tell(message: Message): void {
    this.enqueue(this.normal, message);
  }

  tellFirst(message: Message): void {
    this.enqueue((this.high ??= new Fifo()), message);
  }

  async whenStarted(): Promise<void> {
    await this.started;
  }

  children<ChildMessage>(dispatcherName: string): Children<ChildMessage> {
    const { environment } = this.siblings;
    const supervise: Supervise = (childId, error) =>
      this.actor.supervise?.(childId, error) ?? 'resume';
    const set = new ChildSet<ChildMessage>(
      environment,
      environment.dispatcher(dispatcherName),
      supervise,
    );
    this.childSets = [...this.childSets, set];
    return set;
  }

  run(throughput: number): boolean {
    for (let handled = 0; handled < throughput && this.canRun(); handled++) {
      const message = this.take();
      try {
        const pending = this.actor.receive(message);
        if (pending !== undefined)
          this.waitFor(pending.catch((error: unknown) => this.fail(message, toError(error))));
      } catch (error) {
        this.fail(message, toError(error));
      }
    }
    return (this.isScheduled = this.canRun());
  }

  stop(cause = new Error(`The actor ${this.id} has stopped`)): Promise<void> {
    if (this.stopping === undefined) {
      this.stopping = { cause };
      this.siblings.cells.delete(this.id);
      this.cancelRetry?.();
      while (this.hasMail()) {
        const message = this.take();
        this.actor.undelivered?.(message, cause);
      }
    }
    return (this.stopping.done ??= this.finish(cause));
  }

  private async finish(cause: Error): Promise<void> {
    await this.busy;
    await Promise.all(this.childSets.map((set) => set.stopAll(cause)));
    try {
      if (await this.started) await this.actor.stop?.();
    } catch (error) {
      this.siblings.environment.report(this.id, 'stop', toError(error));
    }
  }

  private async start(): Promise<boolean> {
    const { environment } = this.siblings;
    for (let attempt = 1; !this.isStopped; attempt++) {
      try {
        await this.actor.start?.();
        return true;
      } catch (thrown) {
        const error = toError(thrown);
        const decision = this.actor.onStartFailure?.(error, attempt) ?? 'retry';
        if (decision === 'retry') environment.report(this.id, 'start', error);
        if (decision === 'stop' || attempt >= environment.maxStartAttempts) void this.stop(error);
        else await this.pause(environment.startRetryPauseMs * attempt);
      }
    }
    return false;
  }

  private pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.isStopped ? 0 : ms);
      this.cancelRetry = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  private fail(message: Message, error: Error): void {
    this.siblings.environment.report(this.id, 'receive', error);
    this.actor.undelivered?.(message, error);
    if (this.siblings.supervise(this.id, error) === 'stop') void this.stop(error);
  }

  private waitFor(work: Promise<unknown>): void {
    this.busy = work.then(() => {
      this.busy = undefined;
      this.wake();
    });
  }

  private enqueue(mailbox: Fifo<Message>, message: Message): void {
    if (this.stopping !== undefined) {
      this.actor.undelivered?.(message, this.stopping.cause);
      return;
    }
    mailbox.push(message);
    this.siblings.dispatcher.depth++;
    this.wake();
  }

  private wake(): void {
    if (this.isScheduled || !this.canRun()) return;
    this.isScheduled = true;
    this.siblings.dispatcher.schedule(this);
  }

  private canRun(): boolean {
    return this.busy === undefined && this.hasMail();
  }

  private hasMail(): boolean {
    return this.normal.length > 0 || (this.high !== undefined && this.high.length > 0);
  }

  private take(): Message {
    this.siblings.dispatcher.depth--;
    return (this.high?.length ? this.high.shift() : this.normal.shift()) as Message;
  }
}
