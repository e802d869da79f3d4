import type { ReactNode } from 'react';
import type { Body } from '../api/operations.js';
import { type Binding, ChoiceField, NumberField, Row, TextField } from '../forms/index.js';

export type QueueSettings = Omit<Body<'post', '/api/queues'>, 'id' | 'createdTime' | 'tenantId'>;

export const ORDERS = {
  BURST: 'All at once',
  BATCH: 'In batches',
  SEQUENTIAL_BY_ORIGINATOR: 'In order per device',
  SEQUENTIAL_BY_TENANT: 'In order per tenant',
  SEQUENTIAL: 'One at a time',
};

export const FAILURE_POLICIES = {
  SKIP_ALL_FAILURES: 'No retries',
  SKIP_ALL_FAILURES_AND_TIMED_OUT: 'No retries, cancel if late',
  RETRY_FAILED: 'Retry failures',
  RETRY_TIMED_OUT: 'Retry timeouts',
  RETRY_FAILED_AND_TIMED_OUT: 'Retry failures and timeouts',
  RETRY_ALL: 'Retry all',
};

const topicOf = (name: string): string => `tb_rule_engine.${name.toLowerCase()}`;

export function newQueue(name: string): QueueSettings {
  return {
    name,
    topic: topicOf(name),
    partitions: 10,
    pollInterval: 25,
    packProcessingTimeout: 60_000,
    submitStrategy: { type: 'BURST', batchSize: 1000 },
    processingStrategy: {
      type: 'SKIP_ALL_FAILURES',
      retries: 3,
      pauseBetweenRetries: 3,
      maxPauseBetweenRetries: 30,
    },
  };
}

/** A stored queue keeps its name and its topic. */
export function QueueFields({
  of,
  isStored,
}: {
  of: Binding<QueueSettings>;
  isStored?: boolean;
}): ReactNode {
  const [order, failures] = [of.at('submitStrategy'), of.at('processingStrategy')];
  return (
    <>
      <Row>
        <TextField
          label="Name"
          required
          first={!isStored}
          disabled={isStored}
          of={{
            value: of.value.name,
            set: (name) => of.patch({ name, topic: topicOf(name) }),
            path: of.at('name').path,
          }}
        />
        <NumberField
          label="Partitions"
          required
          integer
          min={1}
          max={100}
          of={of.at('partitions')}
        />
        <NumberField
          label="Message deadline, in ms"
          required
          integer
          min={1}
          of={of.at('packProcessingTimeout')}
        />
      </Row>
      <Row>
        <ChoiceField label="Order" choices={ORDERS} of={order.at('type')} />
        {order.value.type === 'BATCH' && (
          <NumberField label="Batch size" required integer min={1} of={order.at('batchSize')} />
        )}
        <ChoiceField
          label="On failure"
          description="What still fails becomes a dead letter."
          choices={FAILURE_POLICIES}
          of={failures.at('type')}
        />
      </Row>
      {failures.value.type.startsWith('RETRY') && (
        <Row>
          <NumberField
            label="Retries"
            description="0 retries for ever."
            required
            integer
            min={0}
            of={failures.at('retries')}
          />
          <NumberField
            label="First pause, in s"
            integer
            min={0}
            of={failures.at('pauseBetweenRetries')}
          />
          <NumberField
            label="Longest pause, in s"
            integer
            min={0}
            of={failures.at('maxPauseBetweenRetries')}
          />
        </Row>
      )}
    </>
  );
}
