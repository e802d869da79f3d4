import type { SharedSettings } from '@thornbill/messages';
import type { Settings } from '@thornbill/runtime';

/** They decide a message's topic. A service that differs would write where nobody reads. */
const SHARED = [
  'TB_QUEUE_CORE_PARTITIONS',
  'TB_QUEUE_PARTITIONS_HASH_FUNCTION_NAME',
  'TB_QUEUE_PREFIX',
] as const;

export function sharedSettingsOf(settings: Settings): SharedSettings {
  return Object.fromEntries(SHARED.map((name) => [name, String(settings[name] ?? '')]));
}

/** Each setting counts as the oldest member that names it has it. An older release names none. */
export function settingsOfCluster(
  oldestFirst: readonly { sharedSettings: SharedSettings }[],
): SharedSettings {
  return Object.fromEntries(
    oldestFirst.toReversed().flatMap(({ sharedSettings }) => Object.entries(sharedSettings)),
  );
}

export function differences(own: SharedSettings, cluster: SharedSettings): string[] {
  return Object.entries(own).flatMap(([name, value]) => {
    const theirs = cluster[name] ?? value;
    return theirs === value
      ? []
      : `${name} is ${value || 'unset'} here, but ${theirs || 'unset'} in the running cluster.`;
  });
}
