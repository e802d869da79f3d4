import { portAboveShared } from '@thornbill/runtime/testing/servers';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDaemon } from './daemon.js';
import type { LocalRelease } from './local-release.js';
import { ofKind, selects } from './tools.js';

const ADDRESS = `127.0.0.1:${portAboveShared(210)}`;

/** A real Prometheus, set up from the release's ServiceMonitor and PrometheusRule as the operator would. */
export function startPrometheus(release: LocalRelease, folder: string, kubeletPort: number) {
  const [{ metadata, spec }] = ofKind(release.objects, 'ServiceMonitor');
  const [{ port: portName, path, relabelings }] = spec.endpoints;
  const targets = ofKind(release.objects, 'Service')
    .filter((service) => selects(spec.selector.matchLabels, service.metadata.labels))
    .flatMap((service) =>
      service.spec.ports
        .filter(({ name }) => name === portName)
        .map(({ port }) => release.resolve(service.metadata.name, port)),
    );
  const scrape = {
    job_name: 'operator',
    metrics_path: path,
    static_configs: targets.map(({ pod, port }) => ({
      targets: [`127.0.0.1:${port}`],
      labels: { namespace: metadata.namespace, pod: pod.name, ...discoveredLabels(pod.labels) },
    })),
    relabel_configs: relabelings.map(({ sourceLabels, targetLabel, ...rest }) => ({
      ...rest,
      source_labels: sourceLabels,
      target_label: targetLabel,
    })),
  };
  const write = (name, content) => writeFileSync(join(folder, name), JSON.stringify(content));
  write('rules.json', ofKind(release.objects, 'PrometheusRule')[0].spec);
  write('prometheus.json', {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: ['rules.json'],
    scrape_configs: [
      scrape,
      { job_name: 'kubelet', static_configs: [{ targets: [`127.0.0.1:${kubeletPort}`] }] },
    ],
  });
  const stop = startDaemon('prometheus', [
    `--config.file=${folder}/prometheus.json`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${ADDRESS}`,
    '--log.level=error',
  ]);
  return { stop, query };
}

function discoveredLabels(labels) {
  return Object.fromEntries(
    Object.entries(labels).map(([name, value]) => [
      `__meta_kubernetes_pod_label_${name.replace(/\W/g, '_')}`,
      value,
    ]),
  );
}

/** The labels of each series in the answer. */
async function query(expression: string) {
  const reply = await fetch(`http://${ADDRESS}/api/v1/query`, {
    method: 'POST',
    body: new URLSearchParams({ query: expression }),
  });
  const { data, error } = await reply.json();
  if (error) throw new Error(`${expression}: ${error}`);
  return data.result.map(({ metric }) => metric);
}
