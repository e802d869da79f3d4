import { portAboveShared } from '@thornbill/runtime/testing/servers';
import { newCertificate } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { succeed } from '../../harness/commands.js';
import { startDaemon } from './daemon.js';

/** A real kube-apiserver and etcd. Without controllers and a kubelet, objects are judged and stored, and nothing runs. */
export async function startControlPlane() {
  const bin = (await succeed('tools/kubernetes-tools.sh', [])).trim();
  const folder = mkdtempSync(join(tmpdir(), 'thornbill-'));
  const [etcd, peers] = [0, 1].map((n) => `http://127.0.0.1:${portAboveShared(230 + n)}`);
  const port = portAboveShared(232);
  const { certFile, keyFile } = newCertificate(folder, 'kubernetes');
  const token = randomUUID();
  const KUBECONFIG = join(folder, 'config');
  writeFileSync(join(folder, 'tokens'), `${token},admin,admin,system:masters`);
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority': certFile };
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  writeFileSync(KUBECONFIG, JSON.stringify(config), { mode: 0o600 });

  // prettier-ignore
  const stops = [
    startDaemon(`${bin}/etcd`, [
      `--data-dir=${folder}/etcd`, `--listen-client-urls=${etcd}`, `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peers}`, '--unsafe-no-fsync',
    ], 'ignore'),
    startDaemon(`${bin}/kube-apiserver`, [
      `--etcd-servers=${etcd}`, '--bind-address=127.0.0.1', '--advertise-address=127.0.0.1', `--secure-port=${port}`,
      '--endpoint-reconciler-type=none', '--service-cluster-ip-range=10.96.0.0/16',
      `--tls-cert-file=${certFile}`, `--tls-private-key-file=${keyFile}`, `--token-auth-file=${folder}/tokens`,
      `--service-account-key-file=${certFile}`, `--service-account-signing-key-file=${keyFile}`,
      '--service-account-issuer=https://127.0.0.1',
    ], 'ignore'),
  ];
  const stop = async () => {
    for (const each of stops.toReversed()) await each();
    rmSync(folder, { recursive: true });
  };
  const env = { KUBECONFIG, HOME: folder };
  const kubectl = (args: string[], input = '') => succeed(`${bin}/kubectl`, args, { env, input });
  await eventually(() => kubectl(['get', '--raw', '/readyz']), 120_000).catch(async (error) => {
    await stop();
    throw error;
  });
  return { bin, env, kubectl, stop };
}
