import type { ServiceInfo } from '@thornbill/model';
import { Discovery } from './discovery.js';

export class SingleNodeDiscovery extends Discovery {
  members: readonly ServiceInfo[] = [];

  constructor(private readonly self: ServiceInfo) {
    super();
  }

  freshMembers(): Promise<readonly ServiceInfo[]> {
    return Promise.resolve([this.self]);
  }

  join(): Promise<void> {
    return this.become([this.self]);
  }

  leave(): Promise<void> {
    return this.become([]);
  }

  private become(members: readonly ServiceInfo[]): Promise<void> {
    this.members = members;
    this.changed.emit();
    return Promise.resolve();
  }
}
