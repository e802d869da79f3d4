import type { Discovery } from '@thornbill/discovery';
import type { KafkaQueue } from './kafka-queue.js';

/** Named in full, since other programs' topics may be on the same broker. */
const INBOX =
  /^(?:(?:tb_(?:core|rule_engine|transport)|js_executor)\.notifications|(?:tb_transport\.api|js_eval)\.responses)\.(.+)$/;

/** Deletes the inboxes of services that are gone. One that was only frozen makes its own again. */
export class InboxSweeper {
  private orphanedAt = new Map<string, number>();

  constructor(
    private readonly queue: KafkaQueue,
    private readonly discovery: Discovery,
    private readonly serviceId: string,
    private readonly graceMs: number,
  ) {}

  /** Starts every grace anew: a service may have come and gone while another process swept. */
  reset(): void {
    this.orphanedAt.clear();
  }

  async sweep(): Promise<void> {
    const alive = this.discovery.members.map(({ serviceId }) => serviceId);
    const orphans = await this.inboxesOf((id) => !alive.includes(id));
    const now = performance.now();
    this.orphanedAt = new Map(orphans.map((name) => [name, this.orphanedAt.get(name) ?? now]));
    const due = [...this.orphanedAt].filter(([, since]) => now - since >= this.graceMs);
    await this.queue.remove(due.map(([name]) => name));
  }

  async removeOwn(): Promise<void> {
    await this.queue.remove(await this.inboxesOf((id) => id === this.serviceId));
  }

  private async inboxesOf(isWanted: (serviceId: string) => boolean): Promise<string[]> {
    return (await this.queue.topicNames()).filter((name) => {
      const serviceId = INBOX.exec(name)?.[1];
      return serviceId !== undefined && isWanted(serviceId);
    });
  }
}
