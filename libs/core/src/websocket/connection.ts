import { RateLimit, type Receiver, sendBacklog } from '@thornbill/runtime';
import type { WebSocket } from 'ws';
import { CloseCode, FrameError } from './protocol.js';

const MAX_WAITING_FRAMES = 1000;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;
const PONG_TIMEOUT_MS = 30_000;

/** A socket that never holds more than a bounded amount for a client that does not read. */
export class Connection implements Receiver {
  private waitingFrames = 0;
  private maxWaitingFrames = MAX_WAITING_FRAMES;
  private rate = new RateLimit('');
  /** The subscriptions that were told of the rate, and have had nothing since. */
  private readonly throttled = new Set<number>();
  private lastPongAt = performance.now();
  private isClosed = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly onClose: () => void,
  ) {
    socket.on('pong', () => (this.lastPongAt = performance.now()));
    socket.on('close', () => {
      sendBacklog.forget(this);
      this.ended();
    });
    // The library has already sent the close code.
    socket.on('error', () => this.ended());
  }

  get isOpen(): boolean {
    return !this.isClosed;
  }

  limit(updateRates: string, maxWaitingFrames: number): void {
    if (updateRates !== this.rate.rates) this.rate = new RateLimit(updateRates);
    this.maxWaitingFrames = Math.min(maxWaitingFrames || Infinity, MAX_WAITING_FRAMES);
  }

  send(cmdId: number, frame: object): void {
    if (this.rate.tryTake()) {
      this.throttled.delete(cmdId);
      this.write(frame);
    } else if (!this.throttled.has(cmdId) && this.throttled.size < MAX_WAITING_FRAMES) {
      this.throttled.add(cmdId);
      this.write({
        subscriptionId: cmdId,
        errorCode: FrameError.tooManyUpdates,
        errorMsg: 'Too many updates!',
      });
    }
  }

  ping(): void {
    if (performance.now() - this.lastPongAt > PONG_TIMEOUT_MS)
      this.close(CloseCode.noPong, 'No pong');
    else this.socket.ping();
  }

  close(code: number, reason: string): void {
    if (this.isClosed) return;
    this.socket.close(code, reason);
    this.ended();
  }

  unsentBytes(): number {
    return this.socket.bufferedAmount;
  }

  drop(): void {
    this.socket.terminate();
    this.ended();
  }

  private write(frame: object): void {
    if (this.isClosed) return;
    const { bufferedAmount } = this.socket;
    if (bufferedAmount === 0) {
      this.socket.send(JSON.stringify(frame));
    } else if (bufferedAmount > MAX_WAITING_BYTES || this.waitingFrames >= this.maxWaitingFrames) {
      this.close(CloseCode.policy, 'Max pending updates limit reached!');
    } else {
      this.waitingFrames++;
      this.socket.send(JSON.stringify(frame), () => this.waitingFrames--);
    }
    sendBacklog.note(this);
  }

  private ended(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.onClose();
  }
}
