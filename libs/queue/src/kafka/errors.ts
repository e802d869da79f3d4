/** kafkajs wraps an error once for each layer of retries. */
function causesOf(error: unknown): object[] {
  if (typeof error !== 'object' || error === null) return [];
  const { cause, errors = [] } = error as { cause?: unknown; errors?: unknown[] };
  return [error, ...[cause, ...errors].flatMap(causesOf)];
}

/** Whether the broker answered with one of these error codes. */
export function isKafkaError(error: unknown, ...codes: string[]): boolean {
  return causesOf(error).some((cause) => 'type' in cause && codes.includes(String(cause.type)));
}

export function isUnknownTopic(error: unknown): boolean {
  return isKafkaError(error, 'UNKNOWN_TOPIC_OR_PARTITION');
}

/** Anything that time or an operator can put right, a missing permission included. */
export function isOutage(error: unknown): boolean {
  return !isKafkaError(
    error,
    'MESSAGE_TOO_LARGE',
    'RECORD_LIST_TOO_LARGE',
    'INVALID_TOPIC_EXCEPTION',
  );
}

export function isRefusedLogin(error: unknown): boolean {
  return causesOf(error).some(
    (cause) => 'name' in cause && cause.name === 'KafkaJSSASLAuthenticationError',
  );
}
