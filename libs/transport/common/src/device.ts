import type {
  CoreMessage,
  TransportDevice,
  TransportProfile,
  TransportTenant,
} from '@thornbill/messages';
import type { EntityId, RuleMessage } from '@thornbill/model';
import type { Topic } from '@thornbill/queue';
import type { ProfileFormats } from './payloads/profile-formats.js';

/** An authenticated device, with all that its messages need worked out beforehand. */
export interface Device extends TransportDevice {
  readonly originator: EntityId;
  readonly profile: TransportProfile;
  readonly tenant: TransportTenant;
  readonly topic: Topic<RuleMessage>;
  readonly coreTopic: Topic<CoreMessage>;
  readonly formats: ProfileFormats;
  /** Set when a gateway speaks for it. */
  readonly gatewayId: string | undefined;
  /** Where it last gave its credentials. */
  lastAddress: string | undefined;
  /** When it was last heard, or 0 once that has been reported. */
  heardAt: number;
}
