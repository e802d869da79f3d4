import type { ReactNode } from 'react';
import { formatAge, formatShortTime, formatTime } from './format.js';
import { Store, useStore } from './store.js';

const clock = new Store(Date.now());
setInterval(() => clock.set(Date.now()), 5000);

/** "5 min. ago", kept current, with the exact time on hover. */
export function Ago({ ts }: { ts: number | null | undefined }): ReactNode {
  useStore(clock);
  if (!ts) return <Blank />;
  return (
    <span className="time" title={formatTime(ts)}>
      {formatAge(ts, Date.now())}
    </span>
  );
}

export function Time({
  ts,
  isShort,
}: {
  ts: number | null | undefined;
  isShort?: boolean;
}): ReactNode {
  return ts ? (
    <span className="time">{(isShort ? formatShortTime : formatTime)(ts)}</span>
  ) : (
    <Blank />
  );
}

export function Blank(): ReactNode {
  return <span className="faint">—</span>;
}
