import { type Logger, type Metrics, throttledWarning } from '@thornbill/runtime';
import { ChildSet, type Environment } from './actor-cell.js';
import type { ActorFactory, ActorRef } from './actor.js';
import { Dispatcher, type DispatcherOptions } from './dispatcher.js';

export interface ActorSystemOptions extends DispatcherOptions {
  readonly maxStartAttempts: number;
  readonly startRetryPauseMs: number;
}

const DEFAULTS: ActorSystemOptions = {
  throughput: 32,
  timeSliceMs: 20,
  maxStartAttempts: 10,
  startRetryPauseMs: 5000,
};

/** The roots of a process's actor trees, and the dispatchers that run them. */
export class ActorSystem {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private readonly environment: Environment;

  constructor(logger: Logger, metrics: Metrics, overrides: Partial<ActorSystemOptions> = {}) {
    const options = { ...DEFAULTS, ...overrides };
    const warn = throttledWarning(logger);
    this.environment = {
      ...options,
      report: (actor, stage, err) => warn({ actor, err }, `An actor failed in ${stage}`),
      dispatcher: (name) => {
        const dispatcher = this.dispatchers.get(name) ?? new Dispatcher(options);
        this.dispatchers.set(name, dispatcher);
        return dispatcher;
      },
    };
    metrics.gauge('mailbox_depth', 'Messages waiting in actor mailboxes.', ['dispatcher'], () =>
      [...this.dispatchers].map(([dispatcher, { depth }]) => [{ dispatcher }, depth] as const),
    );
  }

  /** A root has no parent to stop it, so it always resumes after a failure. */
  spawn<Message>(
    id: string,
    dispatcherName: string,
    factory: ActorFactory<Message>,
  ): ActorRef<Message> {
    const { environment } = this;
    return new ChildSet<Message>(
      environment,
      environment.dispatcher(dispatcherName),
      () => 'resume',
    ).spawn(id, factory);
  }
}
