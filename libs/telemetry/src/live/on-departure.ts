import type { Discovery } from '@thornbill/discovery';

/** Tells of each service that has left. While this process is no member itself, it cannot know. */
export function onDeparture(discovery: Discovery, listener: (serviceId: string) => void): void {
  let known = new Set<string>();
  discovery.changed.on(() => {
    if (discovery.members.length === 0) return;
    const before = known;
    known = new Set(discovery.members.map(({ serviceId }) => serviceId));
    for (const serviceId of before) if (!known.has(serviceId)) listener(serviceId);
  });
}
