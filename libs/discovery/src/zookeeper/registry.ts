import { type Member, memberCodec, type SharedSettings } from '@thornbill/messages';
import type { ServiceInfo } from '@thornbill/model';
import type { Settings } from '@thornbill/runtime';
import type { SecureContext } from 'node:tls';
import { isNoNode, ZooKeeperSession } from './session.js';
import { differences, settingsOfCluster, sharedSettingsOf } from './shared-settings.js';

export interface Registration extends Member {
  readonly path: string;
  readonly sessionId: string;
}

/** The services' nodes, as one session sees them. */
export class Registry {
  readonly session: ZooKeeperSession;
  readonly sharedSettings: SharedSettings;
  private readonly directory: string;
  /** A node's data never changes. Undefined for a node that is not a service's. */
  private known = new Map<string, Registration | undefined>();

  constructor(
    settings: Settings,
    private readonly onChange: () => void,
    tls?: SecureContext,
  ) {
    this.session = new ZooKeeperSession(settings, onChange, tls);
    this.sharedSettings = sharedSettingsOf(settings);
    this.directory = `${settings.ZOOKEEPER_NODES_DIR}/nodes`;
  }

  async register(info: ServiceInfo): Promise<void> {
    const data = memberCodec.encode({ info, sharedSettings: this.sharedSettings });
    await this.session.createEphemeralSequential(`${this.directory}/service-`, data);
  }

  /** Everyone who registered before this call, oldest first. */
  async list(): Promise<Registration[]> {
    await this.session.touch(this.directory).catch((error: unknown) => {
      if (!isNoNode(error)) throw error;
      // Sequence numbers start again in a new directory.
      this.known.clear();
      return this.session.makeDirectory(this.directory);
    });
    const names = await this.session.children(this.directory, this.onChange);
    const entries = names.sort().map(async (name) => {
      const path = `${this.directory}/${name}`;
      return [path, this.known.get(path) ?? (await this.read(path))] as const;
    });
    this.known = new Map(await Promise.all(entries));
    return [...this.known.values()].filter((registration) => registration !== undefined);
  }

  private async read(path: string): Promise<Registration | undefined> {
    const node = await this.session.read(path).catch((error: unknown) => {
      if (isNoNode(error)) return undefined;
      throw error;
    });
    if (node?.data === undefined) return undefined;
    try {
      const member = memberCodec.decode(node.data);
      return member.info.roles.length > 0
        ? { path, sessionId: node.sessionId, ...member }
        : undefined;
    } catch {
      return undefined;
    }
  }
}

/**
 * Of several nodes with one service id, the oldest counts. None counts whose shared settings are
 * not the cluster's. Sorted by service id.
 */
export function holdersOf(registrations: readonly Registration[]): Registration[] {
  const cluster = settingsOfCluster(registrations);
  const agreeing = registrations.filter(
    ({ sharedSettings }) => differences(sharedSettings, cluster).length === 0,
  );
  const byId = new Map(agreeing.toReversed().map((each) => [each.info.serviceId, each]));
  return [...byId.values()].sort((a, b) => (a.info.serviceId < b.info.serviceId ? -1 : 1));
}
