import type { Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import { type Document, table } from '../common/table.js';

export interface AlarmComment {
  readonly id: Uuid;
  readonly createdTime: number;
  readonly alarmId: Uuid;
  /** Null for a `SYSTEM` note. */
  readonly userId: Uuid | null;
  readonly type: 'SYSTEM' | 'OTHER';
  readonly comment: Document;
}

export const commentTable = table<AlarmComment>(
  'alarm_comment',
  {
    id: 'uuid',
    createdTime: 'bigint',
    alarmId: 'uuid',
    userId: 'uuid',
    type: 'text',
    comment: 'json',
  },
  ['id'],
);

export function newComment(alarmId: Uuid, userId: Uuid | null, comment: Document): AlarmComment {
  const type = userId === null ? 'SYSTEM' : 'OTHER';
  return { id: randomUUID(), createdTime: Date.now(), alarmId, userId, type, comment };
}
