import { Injectable } from '@nestjs/common';
import { MS_IN } from '@thornbill/conditions';
import { Database } from '@thornbill/database';
import { selectList } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { causeOf } from '@thornbill/outbound';
import {
  Addresses,
  type Log,
  Logger,
  Metrics,
  publicUrl,
  Settings,
  Signal,
  throttledWarning,
} from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Notification, notificationTable } from '../notification.js';
import { withDigestFilled } from '../templates/digest.js';
import { Channels } from './channels.js';
import { kindOf, SkippedError } from './failures.js';
import { releaseFollowUps } from './follow-ups.js';

/** Recipients that one method serves at once, so that what hangs holds up no other method or tenant. */
const MAX_LANES = 100;
const MAX_LANES_PER_TENANT = 10;
/** A message that is being sent is left alone for this long, and the time is renewed with each pass. */
const LEASE_MS = 15_000;
const LONGEST_PAUSE_MS = MS_IN.MINUTES;
const FAULT_PAUSE_MS = 500;
const GIVE_UP_AFTER_MS = 3 * MS_IN.DAYS;

/** The messages to one recipient by one method, which go one at a time, in order. */
interface Lane extends Pick<Notification, 'tenantId' | 'recipientId' | 'method'> {
  /** The one that is being sent. */
  currentId?: Uuid | undefined;
}

// An announcement to thousands must not hold up a page.
const DUE_LANES = `
  SELECT tenant_id AS "tenantId", recipient_id AS "recipientId", method FROM (
    SELECT * FROM notification
    WHERE state = 'PENDING' AND due_at <= $1 AND recipient_id || method <> ALL($2)
      AND method <> ALL($3) AND method || coalesce(tenant_id::text, '') <> ALL($3)
    ORDER BY type = 'GENERAL', due_at LIMIT ${MAX_LANES}) AS due
  GROUP BY tenant_id, recipient_id, method ORDER BY bool_and(type = 'GENERAL'), min(due_at)`;
const IN_LANE = `recipient_id = $1 AND method = $2 AND state = 'PENDING'`;
const CLAIM = `
  UPDATE notification SET due_at = $3 + ${LEASE_MS}, attempts = attempts + 1, is_held_up = false WHERE id = (
    SELECT id FROM notification WHERE ${IN_LANE} AND (due_at <= $3 OR is_held_up) ORDER BY seq LIMIT 1 FOR UPDATE SKIP LOCKED)
  RETURNING ${selectList(notificationTable)}`;
const RENEW = `UPDATE notification SET due_at = $2 WHERE id = ANY($1) AND state = 'PENDING' AND NOT is_held_up AND due_at BETWEEN $2::bigint - ${LEASE_MS} AND $2 - ${LEASE_MS / 3}`;
// A digest that has grown meanwhile goes once more.
const FINISH = `
  UPDATE notification SET state = $3, error = $4, sent_time = $5, due_at = $6 WHERE id = $1 AND digest_count IS NOT DISTINCT FROM $2`;
const HOLD_UP = `
  UPDATE notification SET is_held_up = true, due_at = $4, error = $5 WHERE ${IN_LANE} AND (id = $6 OR due_at <= $3)`;
const EXAMPLES = 'SELECT about FROM notification WHERE digest_id = $1 ORDER BY seq LIMIT 10';

/** Sends what is due by mail, SMS, Slack, Teams and webhook, and tries again with growing pauses. */
@Injectable()
export class Sender {
  /** A lane has ended, so another may have room. */
  readonly laneEnded = new Signal();
  private readonly lanes = new Map<string, Lane>();
  private readonly warn: Log;

  constructor(
    private readonly database: Database,
    private readonly channels: Channels,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
    private readonly metrics: Metrics,
    logger: Logger,
  ) {
    this.warn = throttledWarning(logger);
  }

  /** Starts on what is due, and does not wait for it. To be called at least every few seconds. */
  async startDue(signal?: AbortSignal): Promise<void> {
    const sending = [...this.lanes.values()].flatMap(({ currentId }) => currentId ?? []);
    if (sending.length > 0) await this.database.query(RENEW, [sending, Date.now() + LEASE_MS]);
    for (let hasStarted = true; hasStarted && !signal?.aborted;) {
      const values = [Date.now(), [...this.lanes.keys()], this.fullPools()];
      hasStarted = false;
      for (const lane of await this.database.query<Lane>(DUE_LANES, values)) {
        const key = lane.recipientId + lane.method;
        const full = this.fullPools();
        if (poolsOf(lane).some(([pool]) => full.includes(pool)) || this.lanes.has(key)) continue;
        hasStarted = true;
        this.lanes.set(key, lane);
        void this.drain(lane, signal)
          .catch((err: unknown) => {
            this.warn({ err }, 'Notifications could not be sent');
            // Or a database that reads but cannot write would be asked without a pause.
            return sleep(FAULT_PAUSE_MS);
          })
          .then(() => {
            this.lanes.delete(key);
            this.laneEnded.emit();
          });
      }
    }
  }

  idle(): Promise<void> {
    return this.laneEnded.until(() => this.lanes.size === 0);
  }

  private fullPools(): string[] {
    const room = new Map<string, number>();
    for (const [pool, size] of [...this.lanes.values()].flatMap(poolsOf))
      room.set(pool, (room.get(pool) ?? size) - 1);
    return [...room].filter(([, left]) => left <= 0).map(([pool]) => pool);
  }

  private async drain(lane: Lane, signal: AbortSignal | undefined): Promise<void> {
    for (let goesOn = true; goesOn && !signal?.aborted;) {
      const [message] = await this.database.query<Notification>(CLAIM, [
        lane.recipientId,
        lane.method,
        Date.now(),
      ]);
      if (message === undefined) return;
      lane.currentId = message.id;
      const failure = await this.attempt(message);
      lane.currentId = undefined;
      // Or a message that has gone out would go again.
      goesOn = await this.database.retrying(() => this.record(message, failure));
    }
  }

  private async attempt(message: Notification): Promise<Error | undefined> {
    try {
      const isDigest = message.digestCount !== null;
      const examples = isDigest
        ? await this.database.query<{ about: string }>(EXAMPLES, [message.id])
        : [];
      const baseUrl = publicUrl(this.settings, this.addresses);
      await this.channels.send(
        withDigestFilled(
          message,
          baseUrl,
          examples.map(({ about }) => about),
        ),
      );
      return undefined;
    } catch (error) {
      return causeOf(error);
    }
  }

  /** False if the lane is to wait. */
  private async record(message: Notification, failure: Error | undefined): Promise<boolean> {
    const { id, digestCount, method, recipientId, alarmId } = message;
    const now = Date.now();
    const ageMs = now - message.createdTime;
    const kind = failure && (ageMs > GIVE_UP_AFTER_MS ? 'refused' : kindOf(failure));
    const cause = failure?.message.slice(0, 500).toWellFormed().replaceAll('\0', '') ?? null;
    const retryAt = nextAttemptTime(message.attempts, now);
    const ending = failure instanceof SkippedError ? 'SKIPPED' : 'FAILED';
    const state = kind === undefined ? 'SENT' : kind === 'refused' ? ending : 'PENDING';
    this.metrics.counter(
      'notification_attempts_total',
      'Attempts to send a notification, by the state that each left it in.',
      { method, state },
    ).count++;
    if (kind === 'outage') {
      await this.database.query(HOLD_UP, [recipientId, method, now, retryAt, cause, id]);
      return false;
    }
    const times = [state === 'SENT' ? now : null, state === 'PENDING' ? retryAt : null];
    await this.database.query(FINISH, [id, digestCount, state, cause, ...times]);
    if (method === 'WEBHOOK' && alarmId !== null) await releaseFollowUps(this.database, [alarmId]);
    return true;
  }
}

/** A lane takes a place in each. */
function poolsOf({ method, tenantId }: Lane): [name: string, size: number][] {
  return [
    [method, MAX_LANES],
    [method + (tenantId ?? ''), MAX_LANES_PER_TENANT],
  ];
}

/** Long pauses end on the minute, or each message that waits in a lane would wake it at a second of its own. */
function nextAttemptTime(attempts: number, now: number): number {
  const pauseMs = 1000 * 2 ** (attempts - 1);
  return now + (pauseMs < LONGEST_PAUSE_MS ? pauseMs : LONGEST_PAUSE_MS - (now % LONGEST_PAUSE_MS));
}
