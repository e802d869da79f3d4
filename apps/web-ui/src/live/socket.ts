export interface Command {
  readonly type:
    'TIMESERIES' | 'ATTRIBUTES' | 'ENTITY_DATA' | 'ENTITY_COUNT' | 'ALARM_COUNT' | 'NOTIFICATIONS';
  readonly [field: string]: unknown;
}

interface Envelope {
  cmdId?: number;
  subscriptionId?: number;
  errorCode: number;
  errorMsg: string | null;
}

export interface Listener<Frame> {
  /** `isFirst` marks the full answer, which comes again after each reconnection. */
  onFrame(frame: Frame, isFirst: boolean): void;
  onError(message: string): void;
}

interface Subscription {
  readonly command: Command;
  readonly listener: Listener<unknown>;
  isAnswered: boolean;
}

export interface SocketHost {
  readonly url: string;
  /** A token that is valid now. It rejects while the server is away. */
  token(): Promise<string>;
  onOutage(isDown: boolean): void;
}

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 10_000;
const TOO_MANY_UPDATES = 34;
const POLICY = 1008;

/** One WebSocket for all subscriptions. It reconnects by itself, and subscribes to each of them again. */
export class LiveSocket {
  private readonly subscriptions = new Map<number, Subscription>();
  private lastId = 0;
  private socket: WebSocket | undefined;
  private isConnecting = false;
  private failures = 0;

  constructor(private readonly host: SocketHost) {}

  subscribe<Frame>(command: Command, listener: Listener<Frame>): () => void {
    const cmdId = ++this.lastId;
    this.subscriptions.set(cmdId, { command, listener, isAnswered: false });
    this.send({ ...command, cmdId });
    void this.connect();
    return () => {
      this.subscriptions.delete(cmdId);
      const isOfValues = command.type === 'TIMESERIES' || command.type === 'ATTRIBUTES';
      this.send(
        isOfValues
          ? { ...command, cmdId, unsubscribe: true }
          : { type: `${command.type}_UNSUBSCRIBE`, cmdId },
      );
    };
  }

  /** The next subscription opens a new socket, as whoever is logged in then. */
  close(): void {
    const { socket } = this;
    this.socket = undefined;
    socket?.close();
  }

  private send(command: object): void {
    if (this.socket?.readyState === WebSocket.OPEN)
      this.socket.send(JSON.stringify({ cmds: [command] }));
  }

  private async connect(): Promise<void> {
    if (this.socket || this.isConnecting || this.subscriptions.size === 0) return;
    this.isConnecting = true;
    const token = await this.host.token().catch(() => undefined);
    if (token === undefined) {
      this.retry();
      return;
    }
    this.isConnecting = false;
    const socket = (this.socket = new WebSocket(this.host.url));
    socket.onopen = () => {
      socket.send(JSON.stringify({ authCmd: { cmdId: 0, token } }));
      for (const [cmdId, subscription] of this.subscriptions) {
        subscription.isAnswered = false;
        this.send({ ...subscription.command, cmdId });
      }
    };
    socket.onmessage = ({ data }: MessageEvent<string>) =>
      this.receive(JSON.parse(data) as Envelope);
    socket.onclose = ({ code, reason }) => {
      if (this.socket !== socket) return;
      this.socket = undefined;
      // No outage: a fresh token is all that it takes.
      if (code === POLICY && reason === 'Token has expired') void this.connect();
      else if (this.subscriptions.size > 0) this.retry();
    };
  }

  private retry(): void {
    this.isConnecting = true;
    this.host.onOutage(true);
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** this.failures++, MAX_PAUSE_MS);
    // Spread out, or a restart would bring every browser back at once.
    setTimeout(
      () => {
        this.isConnecting = false;
        if (this.subscriptions.size === 0) this.host.onOutage(false);
        void this.connect();
      },
      pauseMs * (0.5 + Math.random() / 2),
    );
  }

  private receive(frame: Envelope): void {
    if (this.failures > 0) this.host.onOutage(false);
    this.failures = 0;
    const subscription = this.subscriptions.get(frame.cmdId ?? frame.subscriptionId ?? 0);
    if (subscription === undefined || frame.errorCode === TOO_MANY_UPDATES) return;
    if (frame.errorCode !== 0)
      return subscription.listener.onError(frame.errorMsg ?? 'The subscription failed.');
    const isFirst = !subscription.isAnswered;
    subscription.isAnswered = true;
    subscription.listener.onFrame(frame, isFirst);
  }
}
