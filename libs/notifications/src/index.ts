import { Feature } from '@thornbill/entities';
import { DeliveryLog } from './delivery-log.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { Upcoming } from './dispatch/upcoming.js';
import { Inbox } from './inbox/inbox.js';
import { InboxNews } from './inbox/inbox-news.js';
import { createNotifications } from './migrations/create-notifications.js';
import { muteKind } from './mutes/mute.js';
import { MuteService } from './mutes/mute.service.js';
import { notificationTable } from './notification.js';
import { LimitIncreases } from './requests/limit-increase.js';
import { Previews } from './requests/preview.js';
import { requestTable } from './requests/request.js';
import { RequestService } from './requests/request.service.js';
import { DefaultInstaller } from './rules/default-installer.js';
import { ruleKind } from './rules/rule.js';
import { RuleService } from './rules/rule.service.js';
import { Acknowledgements } from './sending/acknowledgements.js';
import { ChannelTests } from './sending/channel-tests.js';
import { Channels } from './sending/channels.js';
import { Sender } from './sending/sender.js';
import { NotificationSettings } from './settings/notification-settings.js';
import { PreferenceService } from './settings/preferences.js';
import { targetKind } from './targets/target.js';
import { TargetService } from './targets/target.service.js';
import { templateKind } from './templates/template.js';
import { TemplateService } from './templates/template.service.js';
import { ChangeTriggers } from './triggers/change-triggers.js';
import { LimitTriggers } from './triggers/limit-triggers.js';
import { Names } from './triggers/names.js';
import { Triggers } from './triggers/triggers.js';

export * from './delivery-log.js';
export * from './dispatch/dispatcher.js';
export * from './dispatch/upcoming.js';
export * from './inbox/inbox.js';
export * from './inbox/inbox-news.js';
export * from './mutes/mute.js';
export * from './mutes/mute.service.js';
export * from './node-configuration.js';
export { DELIVERY_STATES } from './notification.js';
export { ownerIdOf } from './ownership.js';
export * from './requests/limit-increase.js';
export * from './requests/preview.js';
export * from './requests/request.js';
export * from './requests/request.service.js';
export * from './rules/rule.js';
export * from './rules/rule.service.js';
export { triggerConfig } from './rules/trigger-config.js';
export * from './sending/acknowledgements.js';
export * from './sending/channel-tests.js';
export * from './sending/channels.js';
export * from './sending/sender.js';
export * from './settings/notification-settings.js';
export * from './settings/preferences.js';
export * from './settings/reseal.js';
export * from './targets/target.js';
export * from './targets/target.service.js';
export * from './templates/template.js';
export * from './templates/template.service.js';
export { ofActivity } from './triggers/entity-occurrences.js';
export { flattened, infoOf } from './triggers/info.js';
export * from './triggers/limit-triggers.js';
export {
  type LifecycleEvent,
  ofDeadLetters,
  ofLifecycle,
  ofResourceUse,
} from './triggers/platform-occurrences.js';
export * from './triggers/triggers.js';
export {
  anyMethod,
  type DeliveryMethod,
  deliveryMethod,
  notificationType,
  type NotificationType,
  triggerType,
} from './vocabulary.js';
export * from './workers.js';

/** Those that only tb-core needs. */
export const CORE_SERVICES = [
  Acknowledgements,
  Channels,
  ChannelTests,
  DeliveryLog,
  Inbox,
  LimitIncreases,
  MuteService,
  PreferenceService,
  Previews,
  RequestService,
  Sender,
  Upcoming,
];

export const notificationsFeature = new Feature({
  kinds: [targetKind, templateKind, ruleKind, muteKind],
  tables: [
    { table: notificationTable, deletion: 'slices' },
    { table: requestTable, deletion: 'slices', onTransfer: 'keep' },
    { table: 'notification_burst', deletion: 'manual' },
    { table: 'notification_preference', deletion: 'cascade' },
    { table: 'notification_settings', deletion: 'cascade' },
  ],
  migrations: [createNotifications],
  services: [
    ChangeTriggers,
    DefaultInstaller,
    Dispatcher,
    InboxNews,
    LimitTriggers,
    Names,
    NotificationSettings,
    RuleService,
    TargetService,
    TemplateService,
    Triggers,
  ],
});
