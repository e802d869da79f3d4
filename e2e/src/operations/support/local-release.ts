import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Image } from './image.js';
import { named, ofKind, podOf, selects } from './tools.js';

const SERVICE_URL = /^(\w+):\/\/([a-z-]+)(?::(\d+))?$/;

/** Does with a rendered chart what Kubernetes would, with a process for each container. */
export class LocalRelease {
  readonly pods = [];

  /** `secrets` holds the data of each Secret, by its name. */
  constructor(
    readonly objects,
    private readonly image: Image,
    private readonly secrets,
  ) {}

  /** As `helm install --wait`, with one pod of each workload. */
  async install() {
    await this.runHooks('pre-install');
    const workloads = ofKind(this.objects, 'StatefulSet', 'Deployment');
    await Promise.all(workloads.map((workload) => this.start(workload)));
    return this;
  }

  /** Gives what they printed. Before an install, none of the release's other objects exists. */
  async runHooks(event: string) {
    let output = '';
    for (const hook of this.objects) {
      if (!hook.metadata.annotations?.['helm.sh/hook']?.split(',').includes(event)) continue;
      const { process } = this.launch(hook, event === 'pre-install' ? [] : this.objects);
      if ((await process.exited) !== 0) throw new Error(process.output);
      output += process.output;
    }
    return output;
  }

  async start(workload) {
    const pod = this.launch(workload, this.objects);
    await pod.process.ready;
    for (const { name } of pod.container.ports) pod.portOf(name);
    for (const probe of ['startupProbe', 'readinessProbe', 'livenessProbe']) {
      const { path, port } = pod.container[probe].httpGet;
      const answer = await (await fetch(`http://127.0.0.1:${pod.portOf(port)}${path}`)).text();
      // The console answers any path that it does not know with its page.
      if (answer !== '{"status":"UP"}') throw new Error(`The ${probe} of ${pod.name} failed`);
    }
    this.pods.push(pod);
    return pod;
  }

  pod(component: string) {
    return this.pods.findLast(({ labels }) => labels['app.kubernetes.io/component'] === component);
  }

  /** The pod and the local port that a Service's port leads to. */
  resolve(serviceName: string, number: number, protocol = 'TCP') {
    const { spec } = named(this.objects, 'Service', serviceName);
    const port = spec.ports.find((each) => each.port === number && each.protocol === protocol);
    const pod = this.pods.findLast(({ labels }) => selects(spec.selector, labels));
    if (!port || !pod) throw new Error(`${serviceName}:${number}/${protocol} leads nowhere`);
    return { pod, port: pod.portOf(port.targetPort) };
  }

  private launch(owner, objects) {
    const { metadata, spec } = podOf(owner);
    const [container] = spec.containers;
    const name = `${owner.metadata.name}-0`;
    if (spec.serviceAccountName) named(objects, 'ServiceAccount', spec.serviceAccountName);
    const mounts = container.volumeMounts
      .filter(({ mountPath }) => mountPath !== '/tmp')
      .map((mount) => [mount.mountPath, this.mount(owner, mount.name)]);
    const localPaths = (text) =>
      text.replace(/\/(etc|var)\/[\w./-]+/g, (path) => {
        const [inside, outside] = mounts.find(([at]) => `${path}/`.startsWith(`${at}/`)) ?? [];
        // On the read-only root, it can be neither read nor made.
        return inside === undefined ? `/dev/null${path}` : path.replace(inside, outside);
      });
    const variables = [
      ...(container.envFrom ?? []).flatMap(({ configMapRef }) =>
        Object.entries(named(objects, 'ConfigMap', configMapRef.name).data),
      ),
      ...container.env.map((entry) => [entry.name, this.valueOf(entry, name)]),
    ];
    const process = this.image.run(
      Object.fromEntries(variables.map(([variable, value]) => [variable, localPaths(value)])),
      [...container.command, ...container.args.map((argument) => this.localUrl(argument))],
    );
    const portOf = (portName: string) => {
      const port = container.ports.find((each) => each.name === portName);
      if (port === undefined) throw new Error(`${name} has no port ${portName}`);
      return process.portOf(port.containerPort, port.protocol);
    };
    return { name, labels: metadata.labels, owner, container, process, portOf };
  }

  private localUrl(argument: string) {
    const [, scheme, service, number = 80] = SERVICE_URL.exec(argument) ?? [];
    if (scheme === undefined) return argument;
    const { port } = this.resolve(service, Number(number), scheme === 'coap' ? 'UDP' : 'TCP');
    return `${scheme}://127.0.0.1:${port}`;
  }

  private valueOf({ value, valueFrom }, podName: string) {
    if (valueFrom === undefined) return value.replaceAll('$$', '$');
    if (valueFrom.fieldRef?.fieldPath === 'metadata.name') return podName;
    return this.secret(valueFrom.secretKeyRef.name, valueFrom.secretKeyRef.key);
  }

  private secret(name: string, key: string) {
    const value = this.secrets[name]?.[key];
    if (value === undefined) throw new Error(`The Secret ${name} has no ${key}`);
    return value;
  }

  private mount(owner, volumeName: string) {
    const folder = this.image.newVolume();
    const claims = owner.spec.volumeClaimTemplates ?? [];
    if (claims.some(({ metadata }) => metadata.name === volumeName)) return folder;
    const { secretName, items } = podOf(owner).spec.volumes.find(
      ({ name }) => name === volumeName,
    ).secret;
    const everyKey = Object.keys(this.secrets[secretName]).map((key) => ({ key, path: key }));
    for (const { key, path } of items ?? everyKey)
      writeFileSync(join(folder, path), this.secret(secretName, key));
    return folder;
  }
}
