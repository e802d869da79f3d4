import type { RuleMessage } from '@thornbill/model';
import type { QueueDefinition } from '@thornbill/rules';

export type QueuePolicy = Pick<
  QueueDefinition,
  'packProcessingTimeout' | 'submitStrategy' | 'processingStrategy'
>;

/** Messages with the same key take turns. Undefined if the message waits for no other. */
export function turnKeyOf(
  { submitStrategy }: QueuePolicy,
  message: RuleMessage,
): string | undefined {
  switch (submitStrategy.type) {
    case 'BURST':
      return undefined;
    case 'SEQUENTIAL_BY_ORIGINATOR':
      return message.originator.id;
    case 'SEQUENTIAL_BY_TENANT':
      return message.tenantId;
    case 'BATCH':
    case 'SEQUENTIAL':
      return 'all';
  }
}

/** How many of one key run at once. With 1, a message that waits for a retry keeps its turn. */
export function turnWidthOf({ submitStrategy }: QueuePolicy): number {
  return submitStrategy.type === 'BATCH' ? submitStrategy.batchSize : 1;
}

/** The pause before the next attempt, or undefined if there is to be none. */
export function retryPauseMs(
  { processingStrategy }: QueuePolicy,
  failedAttempts: number,
  hasTimedOut: boolean,
): number | undefined {
  const { type, retries, pauseBetweenRetries, maxPauseBetweenRetries } = processingStrategy;
  const qualifies =
    type.startsWith('RETRY_') && type !== (hasTimedOut ? 'RETRY_FAILED' : 'RETRY_TIMED_OUT');
  if (!qualifies || (retries > 0 && failedAttempts > retries)) return undefined;
  const doubled = pauseBetweenRetries * 2 ** Math.min(failedAttempts - 1, 30);
  // Never none, or endless retries would spin.
  return Math.max(
    100,
    1000 * Math.min(doubled, Math.max(pauseBetweenRetries, maxPauseBetweenRetries)),
  );
}
