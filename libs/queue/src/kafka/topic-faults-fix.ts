import { createRequire } from 'node:module';

type Parse<Answer> = (answer: Answer) => Promise<Answer>;

interface Api<Answer> {
  protocol: (choice: { version: number }) => (options: { topics: unknown[] }) => {
    response: { parse: Parse<Answer> };
  };
}

interface Metadata {
  readonly topicMetadata: readonly { readonly topic: string }[];
  /** Ours: by topic, the error that kafkajs would throw. */
  readonly faults?: ReadonlyMap<string, Error>;
}

interface Creation {
  readonly topicErrors: readonly {
    readonly topic: string;
    readonly errorMessage?: string | null;
  }[];
}

interface Cluster {
  readonly targetTopics: Set<string>;
  readonly brokerPool: { readonly metadata: Metadata | null };
  addMultipleTargetTopics: (this: Cluster, topics: string[]) => Promise<void>;
}

/**
 * kafkajs 2.2.4 fails a whole request for metadata if one topic in the answer is missing, forbidden
 * or without a leader. It asks about every topic that a client ever used, or about all of the
 * cluster's. With this, a topic's fault reaches only those who use it, and says what it is about.
 */
export function isolateTopicFaults(): void {
  const require = createRequire(import.meta.url);
  const { requests } = require('kafkajs/src/protocol/requests') as {
    requests: { Metadata: Api<Metadata>; CreateTopics: Api<Creation> };
  };
  wrapParser(requests.Metadata, setFaultsAside);
  wrapParser(requests.CreateTopics, explainRefusal);

  const { prototype } = require('kafkajs/src/cluster') as { prototype: Cluster };
  const addTargets = prototype.addMultipleTargetTopics;
  prototype.addMultipleTargetTopics = async function (topics) {
    // Forgotten, so that whoever wants one of them has it looked up again.
    for (const topic of this.brokerPool.metadata?.faults?.keys() ?? [])
      this.targetTopics.delete(topic);
    await addTargets.call(this, topics);
    for (const topic of topics) {
      const fault = this.brokerPool.metadata?.faults?.get(topic);
      if (fault !== undefined) throw fault;
    }
  };
}

function wrapParser<Answer>(
  api: Api<Answer>,
  wrapper: (answer: Answer, parse: Parse<Answer>, topicsAsked: number) => Promise<Answer>,
): void {
  const { protocol } = api;
  api.protocol = (choice) => (options) => {
    const exchange = protocol(choice)(options);
    const { response } = exchange;
    const parse: Parse<Answer> = (answer) => wrapper(answer, response.parse, options.topics.length);
    return { ...exchange, response: { ...response, parse } };
  };
}

async function setFaultsAside(
  answer: Metadata,
  parse: Parse<Metadata>,
  topicsAsked: number,
): Promise<Metadata> {
  const faults = new Map<string, Error>();
  for (const entry of answer.topicMetadata) {
    await parse({ topicMetadata: [entry] }).catch((error: unknown) => {
      faults.set(entry.topic, explained(error, entry.topic));
    });
  }
  // A consumer learns only in this way that its one topic has gone.
  const [first] = faults.values();
  if (first !== undefined && faults.size === topicsAsked) throw first;
  return { ...answer, faults };
}

function explainRefusal(answer: Creation, parse: Parse<Creation>): Promise<Creation> {
  return parse(answer).catch((error: unknown) => {
    const reasons = answer.topicErrors.map(({ topic, errorMessage }) =>
      errorMessage ? `${topic}: ${errorMessage}` : topic,
    );
    throw explained(error, reasons.join(', '));
  });
}

function explained(thrown: unknown, detail: string): Error {
  const error = thrown as Error;
  error.message += ` (${detail})`;
  return error;
}
