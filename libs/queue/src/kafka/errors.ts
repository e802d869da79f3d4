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

export function isTooLarge(error: unknown): boolean {
  return isKafkaError(error, 'MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE');
}

/** Anything that time or an operator can put right, a missing permission included. */
export function isOutage(error: unknown): boolean {
  return !isTooLarge(error) && !isKafkaError(error, 'INVALID_TOPIC_EXCEPTION');
}

/** What keeps a service from starting, and is not worth waiting for. */
export function isRefusal(error: unknown): boolean {
  return isRefusedLogin(error) || isRefusedTopic(error);
}

/** Where an operator should look. */
export function settingsBehind(error: unknown): string {
  if (isRefusedLogin(error))
    return 'TB_QUEUE_KAFKA_CONFLUENT_USERNAME, _PASSWORD and _SASL_MECHANISM';
  if (isRefusedTopic(error))
    return 'THORNBILL_KAFKA_TOPIC_PROPERTIES, TB_QUEUE_KAFKA_USE_CONFLUENT_CLOUD and TB_QUEUE_KAFKA_REPLICATION_FACTOR';
  if (isKafkaError(error, 'TOPIC_AUTHORIZATION_FAILED'))
    return "TB_QUEUE_PREFIX, and this user's ACLs in Kafka";
  return 'TB_KAFKA_SERVERS, TB_KAFKA_SSL_ENABLED and TB_QUEUE_KAFKA_REPLICATION_FACTOR';
}

function isRefusedTopic(error: unknown): boolean {
  return isKafkaError(error, 'POLICY_VIOLATION', 'INVALID_CONFIG');
}

function isRefusedLogin(error: unknown): boolean {
  return causesOf(error).some(
    (cause) => 'name' in cause && cause.name === 'KafkaJSSASLAuthenticationError',
  );
}
