import type { TransportDevice, TransportProfile, TransportTenant } from '@thornbill/messages';
import type { EntityId, RuleMessage } from '@thornbill/model';
import type { Topic } from '@thornbill/queue';

export type Protocol = 'mqtt' | 'http' | 'coap';

/** An authenticated device, with all that its messages need worked out beforehand. */
export interface Device extends TransportDevice {
  readonly originator: EntityId;
  readonly profile: TransportProfile;
  readonly tenant: TransportTenant;
  readonly topic: Topic<RuleMessage>;
}
