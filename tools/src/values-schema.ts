import { PROTOCOLS } from '@thornbill/model';
import { SETTING_GROUPS } from '@thornbill/runtime';
import { z } from 'zod';

/** Secrets have no place in values, and the chart's pods depend on the others. */
const NOT_FOR_VALUES = /PASSWORD|SECRET|^DATABASE_URL$|^SSL_|^TB_SERVICE_|^THORNBILL_DATA_DIR$/;

const { strictObject: only } = z;
const [text, flag] = [z.string(), z.boolean()];
const count = (min: number, max = 100_000): z.ZodType => z.int().min(min).max(max);
const port = count(1, 65_535);
const texts = z.record(text, text);
const objects = z.array(z.looseObject({}));
const addresses = z.array(text.regex(/^[\w.-]+:\d{1,5}$/));
const size = text.regex(/^\d+(\.\d+)?[MGT]i$/);
const secretKey = only({ secret: text, key: text.min(1) });
const tls = only({ enabled: flag, ca: secretKey, client: secretKey });
const login = { username: text, password: secretKey, tls };
const settings = z.partialRecord(
  z.enum(
    Object.values(SETTING_GROUPS)
      .flatMap((group) => Object.keys(group))
      .filter((name) => !NOT_FOR_VALUES.test(name)),
  ),
  z.union([text, z.number(), flag]),
);
const resources = only({
  requests: z.looseObject({}),
  limits: z.looseObject({ memory: text.regex(/^\d+(\.\d+)?[MG]i$/).optional() }),
}).partial();

const workload = only({
  replicas: count(0),
  resources,
  heapPercent: count(10, 95),
  autoscaling: only({
    enabled: flag,
    minReplicas: count(1),
    maxReplicas: count(1),
    targetCpuPercent: count(1),
    behavior: z.looseObject({}),
  }).partial(),
  maxUnavailable: z.union([count(0), text.regex(/^\d+%$/)]),
  drainSeconds: count(0),
  shutdownSeconds: count(1),
  startupSeconds: count(10),
  topologySpreadConstraints: objects,
  nodeSelector: texts,
  tolerations: objects,
  affinity: z.looseObject({}),
  priorityClassName: text,
  podLabels: texts,
  podAnnotations: texts,
  settings,
  extraEnv: objects,
  extraVolumes: objects,
  extraVolumeMounts: objects,
}).partial();
const neededRole = workload.extend({ enabled: z.literal(true) });
const role = workload.extend({ enabled: flag });

const service = only({
  type: z.enum(['LoadBalancer', 'NodePort', 'ClusterIP']),
  annotations: texts,
  loadBalancerClass: text,
  loadBalancerSourceRanges: z.array(text),
  externalTrafficPolicy: z.enum(['Local', 'Cluster']),
});
const trialServer = only({ enabled: flag, image: text.min(1), resources });
const trialStore = trialServer.extend({ storage: size });

const values = only({
  // Helm adds it when the chart is another's dependency.
  global: z.looseObject({}).optional(),
  mode: z.enum(['cluster', 'monolith']),
  fullnameOverride: text.regex(/^([a-z][a-z0-9-]{0,29})?$/),
  image: only({
    repository: text,
    tag: text,
    digest: text.regex(/^(sha256:[0-9a-f]{64})?$/),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
    pullSecrets: z.array(text),
  }),
  existingSecret: text.min(1),
  publicUrl: text.regex(/^(https?:\/\/.+)?$/),
  settings,
  defaults: workload,
  roles: only({
    'tb-core': neededRole,
    'tb-rule-engine': neededRole,
    ...Object.fromEntries(PROTOCOLS.map((protocol) => [`transport-${protocol}`, role])),
    'js-executor': role,
    'web-ui': role,
    monolith: workload.omit({ replicas: true, autoscaling: true }),
  }),
  dedicatedRuleEngines: z.record(
    text.regex(/^[a-z0-9]([a-z0-9-]{0,12}[a-z0-9])?$/),
    workload.extend({ tenantId: text.regex(/^[0-9a-fA-F-]{36}$/) }),
  ),
  embeddedDatabase: only({ enabled: flag, storage: size }),
  storageClassName: text,
  postgresql: only({ host: text, port, database: text.regex(/^[\w.-]+$/), ...login }),
  kafka: only({
    servers: addresses,
    replicationFactor: count(1, 100),
    mechanism: z.enum(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']),
    ...login,
  }),
  zookeeper: only({ servers: addresses, ...login }),
  redis: only({
    type: z.enum(['standalone', 'sentinel', 'cluster']),
    servers: addresses,
    master: text,
    sentinelPassword: secretKey,
    ...login,
  }),
  trial: only({
    postgresql: trialStore,
    kafka: trialStore,
    zookeeper: trialServer,
    redis: trialServer,
  }),
  gateway: only({
    kind: z.enum(['none', 'Ingress', 'HTTPRoute']),
    host: text,
    trustedProxies: z.array(text.regex(/^[0-9a-fA-F.:]+(\/\d{1,3})?$/)),
    annotations: texts,
    ingressClassName: text,
    tlsSecret: text,
    parentRefs: objects,
  }),
  mqtt: only({
    service,
    port: count(0, 65_535),
    proxyProtocol: flag,
    tls: only({ secret: text, port }),
  }),
  coap: only({ service: service.extend({ sessionAffinity: z.enum(['ClientIP', 'None']) }), port }),
  networkPolicy: only({
    enabled: flag,
    httpFrom: objects,
    metricsFrom: objects,
    egress: only({ enabled: flag, servers: objects, outbound: objects }),
  }),
  monitoring: only({
    labels: texts,
    serviceMonitor: only({ enabled: flag, interval: text.regex(/^\d+[sm]$/) }),
    alerts: only({
      enabled: flag,
      maxLag: count(1, 1e9),
      disabled: z.array(text),
      runbookUrl: text,
    }),
    dashboard: only({ enabled: flag, labels: texts }),
  }),
  migration: only({ enabled: flag }),
  test: only({ username: text.min(1), password: secretKey }),
  serviceAccount: only({ name: text, annotations: texts }),
  podSecurityContext: z.looseObject({}),
  securityContext: z.looseObject({}),
});

/** The chart's values.schema.json. It knows every setting, so a misspelt one fails the install. */
export function valuesSchema(): string {
  const schema = z.toJSONSchema(values, { target: 'draft-7', reused: 'ref' });
  return `${JSON.stringify(schema, undefined, 2)}\n`;
}
