/** A behaviour. It handles one message at a time, and none until it has started. */
export interface Actor<Message> {
  /** If it fails, it is tried again after a growing pause, while mail waits. */
  start?(): void | Promise<void>;

  /** If it returns a promise, the next message waits for it. */
  receive(message: Message): void | Promise<void>;

  /** Runs after the children have stopped, and only if `start` succeeded. */
  stop?(): void | Promise<void>;

  /** Gets each message that `receive` failed on or will never see, so that none vanishes unnoticed. */
  undelivered?(message: Message, cause: Error): void;

  /** `retry` if absent, up to the system's limit. */
  onStartFailure?(error: Error, attempt: number): 'retry' | 'stop';

  /** What becomes of a child whose `receive` failed. `resume` if absent. */
  supervise?(childId: string, error: Error): 'resume' | 'stop';
}

export interface ActorRef<Message> {
  readonly id: string;
  readonly isStopped: boolean;

  /** Never blocks. Whoever admits work from outside bounds the mailboxes. */
  tell(message: Message): void;

  /** High priority: ahead of everything sent with `tell`. */
  tellFirst(message: Message): void;

  /** Resolves once the actor has started, or never will. */
  whenStarted(): Promise<void>;

  /** Children first. Mail that is waiting, or comes later, goes to `undelivered`. */
  stop(cause?: Error): Promise<void>;
}

/** An actor's view of itself. */
export interface ActorSelf<Message> extends ActorRef<Message> {
  /** A new, empty set of children that take one type of mail. They stop when this actor does. */
  children<ChildMessage>(dispatcherName: string): Children<ChildMessage>;
}

export type ActorFactory<Message> = (self: ActorSelf<Message>) => Actor<Message>;

export interface Children<Message> {
  /** A child that has stopped is no longer found. */
  get(id: string): ActorRef<Message> | undefined;
  spawn(id: string, factory: ActorFactory<Message>): ActorRef<Message>;
  all(): IterableIterator<ActorRef<Message>>;
  /** To every child, with high priority. */
  broadcast(message: Message): void;
}
